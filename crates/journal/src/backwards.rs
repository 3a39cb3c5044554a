//! Reads a file's lines from its end, so that the newest cost the same however long it is.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

const FIRST_BLOCK: usize = 8 << 10;
const LARGEST_BLOCK: usize = 1 << 20;

/// It holds no descriptor between blocks, since thousands of chains may be merged at once.
pub(crate) struct Backwards {
    path: PathBuf,
    /// How many bytes at the start of the file are not read yet.
    unread: u64,
    buffer: Vec<u8>,
    block: usize,
}

impl Backwards {
    pub(crate) fn new(path: &Path, length: u64) -> Self {
        Self { path: path.to_owned(), unread: length, buffer: Vec::new(), block: FIRST_BLOCK }
    }

    fn read_block(&mut self) -> Option<()> {
        // A long line is copied at each block, so the blocks grow with it.
        let start = self.unread.saturating_sub(self.block.max(self.buffer.len()) as u64);
        let mut block = vec![0; (self.unread - start) as usize];
        File::open(&self.path).ok()?.read_exact_at(&mut block, start).ok()?;
        block.append(&mut self.buffer);
        (self.buffer, self.unread) = (block, start);
        self.block = LARGEST_BLOCK.min(self.block * 2);
        Some(())
    }
}

impl Iterator for Backwards {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Some(end) = memchr::memrchr(b'\n', &self.buffer) {
                let line = self.buffer.split_off(end + 1);
                self.buffer.pop();
                return Some(line);
            }
            if self.unread == 0 {
                return Some(std::mem::take(&mut self.buffer)).filter(|line| !line.is_empty());
            }
            self.read_block()?;
        }
    }
}
