//! The machine, as inline code sees it.

use jackstay_model::{Hazard, Unknown, WriteMode};

use super::{Machine, Placement, has_wildcard};
use crate::code::{Sought, World};
use crate::{marks, programs};

impl Machine<'_> {
    fn child_output(
        &mut self,
        dir: Option<&str>,
        stdin: &str,
        run: impl FnOnce(&mut Self),
    ) -> String {
        let output = self.capture(|machine| {
            machine.in_process(|machine| {
                if let Some(dir) = dir {
                    machine.change_dir(dir);
                }
                machine.feeding(stdin.into(), run);
            });
        });
        output.text(self)
    }
}

impl World for Machine<'_> {
    fn step(&mut self) -> bool {
        self.spend(1)
    }

    fn current_dir(&self) -> String {
        self.cwd()
    }

    fn change_dir(&mut self, path: &str) {
        Machine::change_dir(self, path);
    }

    fn variable(&self, name: &str) -> String {
        self.expansion_of(name)
    }

    fn set_variable(&mut self, name: &str, value: &str) {
        self.export(name, value);
    }

    fn environment(&self) -> String {
        Machine::environment(self)
    }

    fn stdin(&mut self) -> String {
        let text = self.stdin_text();
        if text.is_empty() { marks::derived([]) } else { text }
    }

    fn print(&mut self, text: &str) {
        Machine::print(self, text);
    }

    fn read(&mut self, path: &str) -> String {
        Machine::read(self, path).text(self)
    }

    fn load_variables(&mut self, path: &str) {
        Machine::load_variables(self, path);
    }

    fn module_source(&mut self, path: &str) -> Option<String> {
        self.peek(path)
    }

    fn glob(&mut self, pattern: &str, with_hidden: bool) -> Vec<String> {
        if !marks::is_known(&self.absolute(pattern)) {
            return vec![pattern.replace('*', marks::UNKNOWN.encode_utf8(&mut [0; 4]))];
        }
        let fixed: Vec<&str> = pattern.split('/').take_while(|it| !has_wildcard(it)).collect();
        self.list(&fixed.join("/"));
        Machine::glob(self, pattern, with_hidden).iter().map(|path| marks::of_path(path)).collect()
    }

    fn is_dir(&mut self, path: &str) -> bool {
        Machine::is_dir(self, path)
    }

    fn write(&mut self, path: &str, mode: WriteMode, text: &str) {
        match mode {
            WriteMode::MakeDir => Machine::make_dir(self, path),
            WriteMode::Create | WriteMode::Replace => Machine::write(self, path, text.into()),
            WriteMode::Edit => self.append(path, text.into()),
            WriteMode::Erase => self.store(path, mode, text.into()),
            WriteMode::Attributes | WriteMode::TreeAttributes => self.touch(path, mode),
        }
    }

    fn make_dir(&mut self, path: &str) {
        Machine::make_dir(self, path);
    }

    fn make_temp(&mut self, is_dir: bool) -> String {
        Machine::make_temp(self, None, is_dir)
    }

    fn delete(&mut self, path: &str, recursive: bool) {
        Machine::delete(self, path, recursive);
    }

    fn rename(&mut self, from: &str, to: &str) {
        Machine::rename(self, from, to, Placement::default());
    }

    fn copy(&mut self, from: &str, to: &str) {
        Machine::copy(self, from, to, Placement::default());
    }

    fn symlink(&mut self, target: &str, link: &str) {
        Machine::symlink(self, target, link);
    }

    fn shell(&mut self, script: &str, dir: Option<&str>, stdin: &str) -> String {
        self.child_output(dir, stdin, |machine| machine.run_shell(script))
    }

    fn run(&mut self, argv: &[String], dir: Option<&str>, stdin: &str) -> String {
        self.child_output(dir, stdin, |machine| machine.run_program(argv))
    }

    fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> String {
        programs::request(self, method, url, headers, body).text(self)
    }

    fn note_packed(&mut self, member: &str, archive: &str) {
        self.trace_into(member, archive);
    }

    fn note_rewound(&mut self, path: &str) {
        self.revise(path, |_, _| String::new());
    }

    fn substituted(
        &mut self,
        text: &str,
        old: Sought,
        new: &str,
        is_global: bool,
    ) -> Option<String> {
        self.follows_text().then(|| match old {
            Sought::Regex(pattern) => programs::Substitution::like_perl(pattern, new, is_global)
                .apply_or_mark(self, text.to_owned(), true),
            Sought::Text(old) => {
                self.replaced(text.to_owned(), old, new, if is_global { usize::MAX } else { 1 })
            }
        })
    }

    fn sql(&mut self, statements: &str, file: Option<&str>) {
        programs::run_sql(self, statements, file);
    }

    fn admit_code(&mut self, code: &str) -> bool {
        Machine::admit_code(self, code)
    }

    fn hazard(&mut self, class: Hazard, what: &str) {
        Machine::hazard(self, class, what);
    }

    fn unknown(&mut self, cause: Unknown, what: &str) {
        Machine::unknown(self, cause, what);
    }
}
