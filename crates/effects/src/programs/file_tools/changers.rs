//! Programs that write, change or delete files.

use super::Output::{Same, Unrelated};
use super::Role::{
    Append, Attributes, Delete, DeleteTree, Edit, Erase, MakeDir, MakeTree, Open, Pack, Text,
    Touch, TreeAttributes, Write,
};
use super::{FileTool, tool};

/// With these a compressor leaves its input in place.
const KEEPS: &str = "-k --keep -c --stdout --to-stdout -l --list -t --test";

pub static CHANGERS: &[FileTool] = &[
    tool("rm grm srm wipe safe-rm", &[DeleteTree], "rm -rf dir => deletes dir")
        .with("-r -R --recursive"),
    tool("rm grm srm wipe safe-rm unlink", &[Delete], "rm -f a => deletes a"),
    tool("trash trash-put trash-cli rmtrash rip", &[DeleteTree], "trash dir => deletes dir"),
    tool("gio", &[DeleteTree], "gio trash dir => deletes dir").subcommand("trash remove"),
    tool("shred gshred", &[Delete], "shred -u a => deletes a").with("-u --remove").valued("-n -s"),
    tool("shred gshred", &[Erase], "shred -n 3 a => erases the contents of a").valued("-n -s"),
    tool("fallocate", &[Erase], "fallocate -z -l 1M a => erases the contents of a")
        .with("-z -p -c --zero-range --punch-hole --collapse-range")
        .valued("-l -o"),
    tool("fallocate", &[Write], "fallocate -l 1M b => creates b").valued("-l -o"),
    tool("sponge", &[Append], "echo x | sponge -a a => edits a").with("-a").gives(Same),
    tool("sponge", &[Write], "echo x | sponge a => overwrites a").gives(Same),
    tool("touch mkfifo", &[Touch], "touch -d today b => creates b")
        .valued("-d -t -r -m --date --reference"),
    tool("mkdir mkdirp", &[MakeDir], "mkdir -m 700 -p b => creates b").valued("-m --mode"),
    tool(
        "chown chgrp",
        &[Text, TreeAttributes],
        "chown -R me dir => changes the attributes of everything in dir",
    )
    .with("-R --recursive"),
    tool("chown chgrp", &[Text, Attributes], "chown me a => changes the attributes of a"),
    tool("setfacl", &[Attributes], "setfacl -m u:me:r a => changes the attributes of a")
        .valued("-m -x"),
    tool("vi vim nvim ex ed nano pico emacs micro hx sudoedit", &[Open], "vim -c wq a => edits a")
        .valued("-c -u -S --cmd --eval"),
    tool("gzip pigz gunzip unpigz", &[Pack(".gz")], "gzip -9 a => moves a to a.gz")
        .without(KEEPS)
        .valued("-S -p"),
    tool("bzip2 bunzip2", &[Pack(".bz2")], "bunzip2 a.bz2 => moves a.bz2 to a").without(KEEPS),
    tool("xz unxz", &[Pack(".xz")], "xz -T 0 a => moves a to a.xz").without(KEEPS).valued("-S -T"),
    tool("compress uncompress", &[Pack(".Z")], "compress a => moves a to a.Z").without(KEEPS),
    tool("gzip pigz bzip2 xz gunzip bunzip2 unxz compress", &[Open], "gzip -k a => edits a")
        .without("-c --stdout -l --list -t --test"),
    tool("zstd unzstd", &[Pack(".zst")], "zstd --rm a => moves a to a.zst")
        .with("--rm")
        .writes("-o"),
    tool("lz4", &[Pack(".lz4")], "lz4 --rm a => moves a to a.lz4").with("--rm"),
    tool("brotli", &[Pack(".br")], "brotli -j a => moves a to a.br")
        .with("--rm -j")
        .valued("-q")
        .writes("-o"),
    tool(
        "rename perl-rename prename file-rename",
        &[Text, Attributes],
        "rename s/a/b/ a => changes the attributes of a",
    )
    .without("-n --nono --no-act"),
    tool("mogrify optipng jpegoptim exiftool", &[Edit], "mogrify -resize 50% a => edits a")
        .unclustered()
        .valued("-resize -format -quality"),
    tool("cargo", &[Text], "cargo clean --target-dir dir => deletes dir")
        .subcommand("clean")
        .with("--target-dir")
        .deletes("--target-dir"),
    tool("vite", &[Text], "vite build --outDir dir --emptyOutDir => deletes dir")
        .with("--emptyOutDir")
        .deletes("--outDir"),
    tool("venv virtualenv", &[DeleteTree], "virtualenv --clear dir => deletes dir")
        .with("--clear")
        .valued("-p --python --prompt"),
    tool("venv virtualenv", &[MakeTree], "virtualenv b => creates b")
        .valued("-p --python --prompt"),
    tool("uv", &[DeleteTree], "uv venv --clear dir => deletes dir")
        .subcommand("venv")
        .with("--clear")
        .valued("-p --python"),
    tool("cargo", &[MakeTree], "cargo new --vcs none b => creates b")
        .subcommand("new")
        .valued("--vcs --name --edition"),
    tool("dos2unix unix2dos mac2unix strip", &[Edit], "dos2unix a => edits a"),
    tool("yq", &[Text, Edit], "yq -i .a=1 a => edits a")
        .with("-i --inplace --in-place")
        .without("-n"),
    tool("crudini", &[Edit, Text], "crudini --set a main key value => edits a").with("--set --del"),
    tool(
        "cc c++ gcc g++ clang clang++ rustc swiftc ld as nasm ghc",
        &[Text],
        "gcc -o b a => creates b",
    )
    .unclustered()
    .with("-o")
    .writes("-o")
    .gives(Unrelated),
    tool("go", &[Text], "go build -o b ./cmd => creates b")
        .unclustered()
        .subcommand("build test")
        .with("-o")
        .writes("-o")
        .gives(Unrelated),
    tool("pg_dump pg_dumpall", &[Text], "pg_dump -f b app => creates b")
        .with("-f --file")
        .writes("-f --file")
        .gives(Unrelated),
    tool("ssh-keygen", &[Text], "ssh-keygen -t ed25519 -f b => creates b")
        .with("-t -p")
        .valued("-t -b -C -N -P")
        .writes("-f"),
];
