//! Finds what an import names: a file of the project, or else a library.

use jackstay_syntax::Language;

use super::paths::{self, join_two, parent_of};
use super::{runtime, streams, text};
use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

const JAVASCRIPT_ENDINGS: [&str; 7] = ["", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"];

/// The module that the first argument names, or the member of it that the second does.
pub fn import(m: &mut Machine, call: &Call) -> Value {
    let name = m.text(&call.arg(0));
    let module = match m.language {
        Language::Python => python_module(m, &name),
        _ => javascript_module(m, &name),
    };
    let Value::Text(member) = call.arg(1) else { return module };
    match module {
        Value::Map(id) if m.heap.get(id, &member).is_none() => match m.language {
            Language::Python => python_module(m, &submodule(&name, &member)),
            _ if &*member == "default" => module,
            _ => Value::unknown(),
        },
        Value::Library(_) if m.is(Language::Python) && !m.is_library(&name) => {
            python_module(m, &submodule(&name, &member))
        }
        Value::Map(_) | Value::Library(_) => m.member(&module, &member),
        _ if &*member == "default" => module,
        _ => m.member(&module, &member),
    }
}

fn submodule(package: &str, name: &str) -> String {
    format!("{package}{}{name}", if package.ends_with('.') { "" } else { "." })
}

/// `require` and `importlib.import_module`.
pub fn module(m: &mut Machine, call: &Call) -> Value {
    import(m, &Call::with([call.get(0, "name")]))
}

/// `__import__`, which gives the top package unless it is asked for names.
pub fn package(m: &mut Machine, call: &Call) -> Value {
    let (name, whole) = (m.text(&call.arg(0)), module(m, call));
    match name.split_once('.') {
        Some((top, _)) if call.get(3, "fromlist").is_null() => python_module(m, top),
        _ => whole,
    }
}

pub fn import_all(m: &mut Machine, call: &Call) -> Value {
    let module = if call.arg(0).as_text().is_some() { import(m, call) } else { call.arg(0) };
    m.open_module(&module);
    Value::Null
}

/// Python's `sys.path`.
pub fn search_path(m: &mut Machine, _: &Call) -> Value {
    m.shared_list("<search path>", |m| {
        vec![Value::text(
            m.script.file.map_or_else(|| m.current_dir(), |file| parent_of(file).to_owned()),
        )]
    })
}

fn python_module(m: &mut Machine, name: &str) -> Value {
    if !marks::is_known(name) {
        return m.library_value(name);
    }
    let plain = name.trim_start_matches('.');
    let dirs = match name.len() - plain.len() {
        0 if m.is_library(name) => Vec::new(),
        0 => {
            let path = search_path(m, &Call::default());
            m.texts(&[path])
        }
        dots => vec![format!("{}{}", m.module_dir(), "/..".repeat(dots - 1)).into()],
    };
    let stems = dirs.iter().take(8).map(|dir| absolute(m, dir, &plain.replace('.', "/")));
    let candidates: Vec<_> =
        stems.flat_map(|stem| [format!("{stem}.py"), format!("{stem}/__init__.py")]).collect();
    let parent = plain.rsplit_once('.').filter(|_| name.len() < 200 && name == plain);
    let parent = parent.map(|(parent, child)| (python_module(m, parent), child));
    let Some(scope) = m.load(name, &candidates) else { return m.library_value(plain) };
    if let Some((parent @ Value::Map(_), child)) = parent {
        m.set_index(&parent, &Value::text(child), Value::Map(scope));
    }
    Value::Map(scope)
}

fn absolute(m: &Machine, dir: &str, name: &str) -> String {
    paths::absolute(&m.current_dir(), &join_two(dir, name))
}

fn javascript_module(m: &mut Machine, name: &str) -> Value {
    let name = name.strip_prefix("file://").unwrap_or(name);
    if let Some((kind, code)) = name.strip_prefix("data:").and_then(|it| it.split_once(',')) {
        let code = Call::with([Value::text(code)]);
        let code =
            if kind.ends_with("base64") { Call::with([text::decode(m, &code)]) } else { code };
        return runtime::execute(m, &code);
    }
    if !name.starts_with(['.', '/']) {
        let name = name.trim_start_matches("node:").trim_start_matches("npm:");
        let is_aws = name.starts_with("@aws-sdk/client-");
        return m.library_value(if is_aws { "@aws-sdk" } else { name });
    }
    let dir = m.module_dir();
    let path = absolute(m, &dir, name);
    if name.ends_with(".json") {
        let json = streams::read(m, &Call::with([Value::text(path)]));
        return text::parse_json(m, &Call::with([json]));
    }
    let has_ending = JAVASCRIPT_ENDINGS.iter().skip(1).any(|ending| name.ends_with(ending));
    let endings = JAVASCRIPT_ENDINGS.iter().filter(|ending| ending.is_empty() == has_ending);
    let mut candidates: Vec<_> = endings.map(|ending| format!("{path}{ending}")).collect();
    candidates.extend(path.strip_suffix(".js").map(|stem| format!("{stem}.ts")));
    let module = m.load(name, &candidates).and_then(|scope| m.heap.get(scope, "module").cloned());
    module.map_or_else(Value::unknown, |module| m.member(&module, &"exports".into()))
}

/// Runs a file whose definitions become the caller's, as in Perl, Ruby and PHP.
pub fn include(m: &mut Machine, call: &Call) -> Value {
    let name = m.text(&call.arg(0));
    if name.contains("://") {
        let code = streams::read(m, call);
        return runtime::execute(m, &Call::with([code]));
    }
    let is_relative = &*call.name == "require_relative";
    if is_relative || name.starts_with(['.', '/']) || name.contains('.') {
        let dir = if is_relative { m.module_dir() } else { "".into() };
        let path = absolute(m, &dir, &name);
        let path = if m.is(Language::Ruby) && !path.ends_with(".rb") { path + ".rb" } else { path };
        if let Some(scope) = m.load(&name, &[path]) {
            m.open_module(&Value::Map(scope));
        }
    }
    Value::word()
}
