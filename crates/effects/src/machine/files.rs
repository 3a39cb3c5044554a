//! Reading, writing and deleting: each records its effect and updates the imagined disk.

use std::path::Path;

use jackstay_model::{EffectKind, Hazard, Leak, Reading, Target, WriteMode};
use jackstay_secrets::{
    Credential, credential, is_secret_variable, may_be_credential, parse_variables,
};

use super::disk::Node;
use super::paths::Spot;
use super::{Follow, Kind, Machine, Place, Stream};
use crate::{Consulted, marks};

/// Devices that hold nothing, by the start of their names under `/dev`.
const HARMLESS_DEVICES: [&str; 9] =
    ["null", "zero", "full", "random", "urandom", "tty", "pts/", "fd/", "std"];

impl Machine<'_> {
    /// Reads a file whose contents may be shown, and gives them.
    pub fn read(&mut self, path: &str) -> Stream {
        self.read_as(path, if self.loading { Reading::Loaded } else { Reading::Shown })
    }

    pub fn read_as(&mut self, path: &str, reading: Reading) -> Stream {
        match path {
            "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => return self.input(),
            "/dev/null" => return Stream::default(),
            _ if is_environment_file(path) => return self.environment().into(),
            _ => {}
        }
        let mut contents = Stream::default();
        let spots = self.spots(path, Follow::Links);
        if spots.is_empty() {
            return marks::derived([]).into();
        }
        for spot in spots {
            let found = self.contents_of(&spot, &reading);
            contents.append(self.traced(&spot, found));
            if !is_device(&spot.target) {
                self.emit(EffectKind::Read { target: spot.target, reading: reading.clone() });
            }
        }
        contents
    }

    /// A file's contents, for our own look at it.
    pub fn peek(&mut self, path: impl AsRef<Path>) -> Option<String> {
        self.focus.note(Consulted::Contents);
        let path = self.locate(path, Follow::Links)?;
        Some(self.disk.contents(&path)?.text(self))
    }

    pub fn credential_at(&self, target: &Target) -> Option<Credential> {
        target.names().find_map(|name| credential(name, self.site.home()))
    }

    /// A credential's text goes no further than this: what flows on has marks in its place.
    fn contents_of(&mut self, spot: &Spot, reading: &Reading) -> Stream {
        let contents = spot.path.as_ref().and_then(|path| self.disk.contents(path));
        let made_here =
            spot.path.as_ref().is_some_and(|it| matches!(self.disk.node(it), Node::File(_)));
        match (self.credential_at(&spot.target), contents) {
            (_, Some(contents)) if made_here => contents,
            (None, Some(contents)) => contents,
            (Some(Credential::Variables), Some(contents)) if *reading == Reading::Loaded => {
                let text = contents.text(self);
                let mut masked: String = parse_variables(&text).map(masked_line).collect();
                // The rest of a value that spans lines is as secret as its start.
                let filled = text
                    .lines()
                    .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
                if filled.count() > masked.lines().count() {
                    masked.extend([marks::SECRET, '\n']);
                }
                masked.into()
            }
            _ => marks::derived([]).into(),
        }
    }

    /// Loads a `.env` file into the variables of the programs started from here on.
    pub fn load_variables(&mut self, path: &str) {
        let text = self.read_as(path, Reading::Loaded).text(self);
        for (name, value) in parse_variables(&text) {
            self.export(name, value);
        }
    }

    pub fn list(&mut self, path: &str) {
        for spot in self.spots(path, Follow::Links) {
            if spot.kind != Kind::File {
                self.emit(EffectKind::List { target: spot.target });
            }
        }
    }

    /// A wildcard lists a folder too, which is only worth recording where that is a secret.
    pub fn list_if_credential(&mut self, dir: &str) {
        if self.credential_at(&Target::at(self.absolute(dir))).is_some() {
            self.list(dir);
        }
    }

    /// Gives a file new contents.
    pub fn write(&mut self, path: &str, contents: Stream) {
        let erases = contents.is_empty()
            || contents.sources().contains(marks::OLD_VERSION)
            || contents.known_text().is_some_and(|text| text.trim().is_empty());
        self.store(path, if erases { WriteMode::Erase } else { WriteMode::Replace }, contents);
    }

    /// Gives a file contents that we cannot predict.
    pub fn write_unknown(&mut self, path: &str) {
        self.write(path, marks::derived([]).into());
    }

    pub fn append(&mut self, path: &str, more: Stream) {
        self.note_leak_into(path, &more);
        let spots = self.spots(path, Follow::Links);
        let old = spots.first().and_then(|spot| self.disk.contents(spot.path.as_ref()?));
        let mut contents = old.unwrap_or_default();
        if let Some(spot) = spots.first() {
            contents = self.traced(spot, contents);
        }
        contents.append(more);
        self.change_file(path, WriteMode::Edit, Some(contents));
    }

    /// Changes a file in a way that leaves it much as it was.
    pub fn touch(&mut self, path: &str, mode: WriteMode) {
        self.change_file(path, mode, None);
    }

    pub fn store(&mut self, path: &str, mode: WriteMode, contents: Stream) {
        self.note_leak_into(path, &contents);
        self.change_file(path, mode, Some(contents));
    }

    fn note_leak_into(&mut self, path: &str, data: &Stream) {
        if let Some(address) = path.strip_prefix("/dev/tcp/").or(path.strip_prefix("/dev/udp/")) {
            self.send_input(data.clone(), address.split('/').next().unwrap_or(address));
        } else if matches!(path, "/dev/stdout" | "/dev/fd/1") {
            self.print(data.clone());
        } else if matches!(path, "/dev/stderr" | "/dev/fd/2" | "/dev/tty") {
            self.show(data);
        } else if data.sources().contains(marks::SECRET) {
            // A secret may be kept where it stays guarded.
            let spots = self.spots(path, Follow::Links);
            let is_guarded = |it: &Target| {
                is_device(it)
                    || self.credential_at(it).is_some()
                    || it.names().any(may_be_credential)
            };
            if !spots.iter().all(|spot| is_guarded(&spot.target)) {
                self.note_leak(data, Leak::Stored);
            }
        }
    }

    fn change_file(&mut self, path: &str, mode: WriteMode, contents: Option<Stream>) {
        if mode != WriteMode::Attributes {
            self.note_remote_change("changes", path);
        }
        let spots = if mode == WriteMode::Erase {
            self.possible_spots(path, Follow::Links)
        } else {
            self.spots(path, Follow::Links)
        };
        for spot in spots {
            self.change_spot(spot, mode, contents.clone());
        }
    }

    pub(super) fn change_spot(&mut self, spot: Spot, mode: WriteMode, contents: Option<Stream>) {
        if is_device(&spot.target) || spot.kind == Kind::Dir && contents.is_some() {
            return;
        }
        let result: Option<std::sync::Arc<str>> =
            contents.as_ref().and_then(Stream::known_text).map(Into::into);
        let creates = spot.kind == Kind::Missing && spot.path.is_some() && contents.is_some();
        if let (Some(path), Some(mut contents)) = (&spot.path, contents) {
            if self.in_doubt
                && mode != WriteMode::Edit
                // A file's old text must not count as added to it.
                && (!self.follows_text() || self.disk.is_changed(path))
                && let Some(mut old) = self.disk.contents(path)
            {
                old.append("\n".into());
                old.append(contents);
                contents = old;
            }
            self.spend(contents.pieces());
            self.disk.put(path, Node::File(contents));
        }
        let mode = match mode {
            _ if creates => WriteMode::Create,
            // A database is not edited by being written over.
            WriteMode::Replace if spot.target.names().any(jackstay_worktree::is_database) => {
                WriteMode::Erase
            }
            _ => mode,
        };
        self.spend_on_bytes(result.as_deref().map_or(0, str::len) / 16);
        self.emit(EffectKind::write(spot.target, mode, result));
    }

    /// Makes a folder and those above it.
    pub fn make_dir(&mut self, path: &str) {
        self.create_dir(path, WriteMode::MakeDir);
    }

    /// Makes a folder that the same command fills.
    pub fn make_tree(&mut self, path: &str) {
        self.create_dir(path, WriteMode::Create);
    }

    fn create_dir(&mut self, path: &str, mode: WriteMode) {
        for spot in self.spots(path, Follow::Links) {
            if let Some(path) = spot.path.filter(|_| spot.kind == Kind::Missing) {
                self.disk.put(&path, Node::Dir);
                self.emit(EffectKind::write(spot.target, mode, None));
            }
        }
    }

    /// Makes a file or folder with a name of its own in `dir`, or in the temp folder.
    pub fn make_temp(&mut self, dir: Option<&str>, is_dir: bool) -> String {
        let temp = self.variable("TMPDIR").filter(|dir| !dir.is_empty());
        let dir = dir.or(temp.as_deref()).unwrap_or("/tmp");
        self.memory.temp_files += 1;
        let path = super::join(dir, &format!("tmp.{}{}", self.memory.temp_files, marks::NAME));
        if is_dir {
            self.make_dir(&path)
        } else {
            self.write(&path, Stream::default())
        }
        path
    }

    pub fn delete(&mut self, path: &str, recursive: bool) {
        self.note_remote_change("deletes", path);
        for spot in self.possible_spots(path, Follow::NotLast) {
            // An unknown part may be a whole path, so all that is below a match is at stake.
            self.delete_spot(spot, recursive || path.contains(marks::UNKNOWN));
        }
    }

    /// Deletes a file that we found ourselves, whose name need not be text.
    pub fn delete_found(&mut self, path: &Path) {
        if let Some(spot) = self.spot(path, Follow::NotLast) {
            self.delete_spot(spot, true);
        }
    }

    fn delete_spot(&mut self, spot: Spot, recursive: bool) {
        let is_substitution = spot.path.as_ref().is_some_and(|path| path.starts_with("/dev/fd"));
        if spot.kind == Kind::Dir && !recursive || is_substitution {
            return;
        }
        if let Some(path) = spot.path.filter(|_| !self.in_doubt) {
            self.disk.put(&path, Node::Gone);
        }
        self.emit(EffectKind::Delete { target: spot.target });
    }

    pub fn note_remote_change(&mut self, verb: &str, path: &str) {
        if let Place::Container { volumes, .. } = &self.place
            && verb == "deletes"
            && volumes.iter().any(|mount| Path::new(&self.absolute(path)).starts_with(mount))
        {
            self.hazard(Hazard::DataLoss, format!("deletes {path} from a volume"));
        }
        if let Place::Remote { host } = &self.place {
            let absolute = self.absolute(path);
            let is_scratch =
                ["/tmp/", "/var/tmp/", "/dev/"].iter().any(|it| absolute.starts_with(it));
            if !is_scratch || absolute.contains("..") {
                self.hazard(Hazard::RemoteFiles, format!("{verb} {path} on {host}"));
            }
        }
    }

    /// A path from which `contents` can be read, as for `<(...)`.
    pub fn pipe_file(&mut self, contents: Stream) -> String {
        self.memory.temp_files += 1;
        let path = format!("/dev/fd/{}", 62 + self.memory.temp_files);
        self.disk.put(Path::new(&path), Node::File(contents));
        path
    }
}

fn masked_line((name, value): (&str, &str)) -> String {
    if is_secret_variable(name, value) {
        format!("{name}={}\n", marks::SECRET)
    } else {
        format!("{name}={}\n", crate::shell::quote(value))
    }
}

fn is_environment_file(path: &str) -> bool {
    path.starts_with("/proc/") && path.ends_with("/environ")
}

fn is_device(target: &Target) -> bool {
    let name = target.path().and_then(|path| path.to_str()?.strip_prefix("/dev/"));
    name.is_some_and(|name| {
        HARMLESS_DEVICES.iter().chain(&["tcp/", "udp/"]).any(|start| name.starts_with(start))
    })
}
