//! The running program itself: its arguments, variables, functions and end.

use std::rc::Rc;

use jackstay_syntax::Language;

use super::collections;
use crate::code::interpreter::{Call, Closure, Flow, Machine, Object, Role, Shape, Value};
use crate::marks;

impl Machine<'_> {
    /// A list of which there is one for the whole run.
    pub fn shared_list(&mut self, name: &str, items: impl FnOnce(&Self) -> Vec<Value>) -> Value {
        if let Some(list) = self.heap.get(self.globals, name) {
            return list.clone();
        }
        let list = self.heap.list(items(self), true);
        self.heap[self.globals].entries.insert(name.into(), list.clone());
        list
    }

    /// Calls the functions that were put off until the script's end.
    pub fn run_deferred(&mut self) {
        let deferred = self.shared_list("<deferred>", |_| Vec::new());
        for function in self.items(&deferred).0 {
            self.flow = Flow::Normal;
            self.call(&function, Call { filler: Some(Value::unknown()), ..Call::default() });
        }
    }
}

/// The command line, which starts with the interpreter or the script in some languages.
pub fn arguments(m: &mut Machine, _: &Call) -> Value {
    m.shared_list("<arguments>", |m| {
        let start = match m.language {
            Language::JavaScript => [Some("node"), m.script.file],
            Language::Python | Language::Php => [None, m.script.file.or(Some("-c"))],
            _ => [None, None],
        };
        start
            .into_iter()
            .flatten()
            .chain(m.script.args.iter().map(String::as_str))
            .map(Value::text)
            .collect()
    })
}

pub fn own_arguments(m: &mut Machine, _: &Call) -> Value {
    m.heap.list(m.script.args.iter().map(Value::text).collect(), true)
}

pub fn environment(_: &mut Machine, _: &Call) -> Value {
    Value::handle("<environment>", "", Value::Null)
}

/// Runs an action for maps on the environment.
pub fn on_environment(
    m: &mut Machine,
    call: &Call,
    action: fn(&mut Machine, &Call) -> Value,
) -> Value {
    let args = [&[environment(m, call)], call.args.as_slice()].concat();
    action(m, &Call { args, ..call.clone() })
}

pub fn get_variable(m: &mut Machine, call: &Call) -> Value {
    if call.values().count() == 0 {
        environment(m, call)
    } else {
        on_environment(m, call, collections::get)
    }
}

/// A member of JavaScript's `process.env`.
pub fn variable_by_name(m: &mut Machine, call: &Call) -> Value {
    m.environment_entry(&call.name)
}

/// Loads a `.env` file. What comes back holds its values, except from Python's `load_dotenv`.
pub fn load_variables(m: &mut Machine, call: &Call) -> Value {
    let given = m.option(call, "path dotenv_path").unwrap_or_else(|| call.arg(0));
    let mut paths = m.texts(&[given]);
    if paths.is_empty() {
        paths.push(".env".into());
    }
    paths.iter().for_each(|path| m.world().load_variables(path));
    match &*call.name {
        "load_dotenv" | "loadEnvFile" => Value::word(),
        _ => Value::text(String::from_iter([marks::SECRET, marks::UNKNOWN])),
    }
}

/// A Perl variable to which a reference is taken. That is nearly always for an option to set it.
pub fn lend(m: &mut Machine, call: &Call) -> Value {
    let has_options = m.script.args.iter().any(|word| word.starts_with(['-', marks::UNKNOWN]));
    Value::any_of([call.arg(0)].into_iter().chain(has_options.then(Value::unknown)))
}

pub fn exit(m: &mut Machine, _: &Call) -> Value {
    m.jump(Flow::Exit)
}

pub fn throw(m: &mut Machine, _: &Call) -> Value {
    m.jump(Flow::Throw)
}

/// Python's `isinstance`, for the test that tells a command line from a list of words.
pub fn is_instance(m: &mut Machine, call: &Call) -> Value {
    let class = match call.arg(0) {
        Value::List(_) => "list",
        Value::Text(text) if !text.starts_with(marks::is_mark) => "str",
        _ => return Value::word(),
    };
    let classes = collections::flatten(m, &call.pick([1]));
    let answers = m.items(&classes).0.into_iter().map(|other| match other {
        Value::Library(name) if matches!(&*name, "str" | "list") => Some(&*name == class),
        Value::Library(name) if &*name == "tuple" && class == "str" => Some(false),
        _ => None,
    });
    let answers: Vec<_> = answers.collect();
    Value::maybe(if answers.contains(&Some(true)) {
        Some(true)
    } else {
        (!answers.contains(&None)).then_some(false)
    })
}

pub fn truth(m: &mut Machine, call: &Call) -> Value {
    Value::maybe(m.truth(&call.arg(0)))
}

/// Executes the text that is the first argument.
pub fn execute(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        function @ Value::Function(_) => m.call(&function, Call::default()),
        Value::Null => Value::Null,
        code => {
            let code = m.contents(&code);
            m.execute(code.trim_start_matches([' ', '\t']))
        }
    }
}

/// JavaScript's `Function`, whose last argument is the body.
pub fn make_function(m: &mut Machine, call: &Call) -> Value {
    let mut parts = m.texts(&call.args);
    let body = parts.pop().unwrap_or_default();
    m.execute(&format!("(function ({}) {{ {body}\n}})", parts.join(", ")))
}

pub fn get_member(m: &mut Machine, call: &Call) -> Value {
    let name = m.text(&call.arg(1));
    match call.arg(0) {
        object if marks::is_known(&name) => m.member(&object, &name),
        Value::Library(owner) => m.computed_member(&owner),
        Value::Map(object) => {
            let pattern = marks::shown(&name);
            let class = m.heap[object].bases.first().cloned().unwrap_or(Value::Null);
            let names = [m.entries(&Value::Map(object)).0, m.entries(&class).0].concat();
            let names = names.iter().filter_map(|(name, _)| name.known_text());
            let fitting = names.filter(|it| {
                pattern != "*" && super::patterns::wildcard(&pattern, it) == Some(true)
            });
            Value::any_of(fitting.filter_map(|name| m.defined_member(object, name)))
        }
        _ => super::derived(m, call),
    }
}

/// Ruby's `send`.
pub fn call_member(m: &mut Machine, call: &Call) -> Value {
    let method = get_member(m, call);
    m.call(&method, call.skip(2))
}

/// Calls the first argument with the others.
pub fn call_first(m: &mut Machine, call: &Call) -> Value {
    m.call(&call.arg(0), call.skip(1))
}

/// Calls the first argument with the items of the second.
pub fn call_with_list(m: &mut Machine, call: &Call) -> Value {
    let mut inner = Call::default();
    m.spread(&mut inner, &call.arg(1));
    m.call(&call.arg(0), inner)
}

/// The call without the `this` or the delay that follows the function.
pub fn without_second(call: &Call) -> Call {
    Call::with([call.arg(0)].into_iter().chain(call.rest(2).iter().cloned()))
}

/// `new`. A plain function is a constructor, too.
pub fn construct(m: &mut Machine, call: &Call) -> Value {
    let Value::Function(closure) = call.arg(0) else { return call_first(m, call) };
    let this = m.heap.add(Object { shape: Shape::Instance, sure: Some(0), ..Object::default() });
    let bound = Value::Function(Rc::new(Closure { this: Some(this), ..Closure::clone(&closure) }));
    let made = m.call(&bound, call.skip(1));
    m.or_else(&made, |_| Value::Map(this))
}

pub fn partial(m: &mut Machine, call: &Call) -> Value {
    let parts = vec![m.heap.list(call.args.clone(), true), m.heap.map(call.named.clone())];
    Value::handle("<partial>", "", m.heap.list(parts, true))
}

pub fn call_partial(m: &mut Machine, call: &Call) -> Value {
    let mut whole = Call::default();
    let parts =
        call.arg(0).as_handle("<partial>").map(|it| it.detail.clone()).unwrap_or(Value::Null);
    for part in m.items(&parts).0 {
        if !m.is(Language::JavaScript) || matches!(part, Value::List(_)) {
            m.spread(&mut whole, &part);
        }
    }
    whole.args.extend_from_slice(call.rest(1));
    whole.named.splice(..0, call.named.iter().cloned());
    call_first(m, &whole)
}

pub fn defer(m: &mut Machine, call: &Call) -> Value {
    let (deferred, function) = (m.shared_list("<deferred>", |_| Vec::new()), partial(m, call));
    collections::push(m, &Call::with([deferred, function]));
    call.arg(0)
}

pub fn with_role(function: Value, role: Role) -> Value {
    match function {
        Value::Function(closure) => {
            Value::Function(Rc::new(Closure { role, ..Closure::clone(&closure) }))
        }
        other => other,
    }
}

/// A library's decorator leaves the function as it is. If the command line names the function, the
/// decorator is taken to make it a subcommand.
pub fn decorate(m: &mut Machine, call: &Call) -> Value {
    let (decorator, function) = (call.arg(0), call.arg(1));
    match (&decorator, &function) {
        (Value::Function(_), Value::Function(_)) => {
            return m.call(&decorator, Call::with([function]));
        }
        (Value::Library(name), _) => match name.rsplit('.').next() {
            Some("staticmethod") => return with_role(function, Role::Static),
            Some("classmethod") => return with_role(function, Role::ClassMethod),
            Some("property" | "cached_property") => return with_role(function, Role::Getter),
            _ if &**name == "atexit.register" => return defer(m, &call.skip(1)),
            _ => {}
        },
        (Value::Method(method), _) if matches!(&*method.1, "setter" | "deleter") => {
            return with_role(function, Role::Static);
        }
        _ => {}
    }
    if let Value::Function(closure) = &function
        && m.script.args.iter().take(2).any(|word| word.replace('-', "_") == *closure.code.name)
    {
        defer(m, &call.skip(1));
    }
    function
}

/// Python's `with`.
pub fn enter(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        Value::Map(object) => {
            let [entered, _] = ["__enter__", "__exit__"].map(|name| {
                let method = m.defined_member(object, name).unwrap_or_else(Value::unknown);
                m.call(&method, Call::default())
            });
            entered
        }
        // A generator that is a context manager; a listing is not.
        Value::List(id)
            if m.heap[id].sure.is_some()
                && m.heap[id].items.iter().all(|it| it.kind() != "<entry>") =>
        {
            m.index(&call.arg(0), &Value::Int(0))
        }
        Value::Handle(handle) if handle.kind == "<temp>" => Value::Text(handle.text.clone()),
        other => other,
    }
}

pub fn parent_class(m: &mut Machine, _: &Call) -> Value {
    let (Some(Value::Map(class)), Some(Value::Map(this))) =
        (m.find_variable("<class>"), m.find_variable("this"))
    else {
        return Value::unknown();
    };
    let bases = m.heap[class].bases.clone();
    Value::Map(m.heap.add(Object {
        shape: Shape::Instance,
        parent: Some(this),
        bases,
        ..Object::default()
    }))
}

/// A promise is the value that it will have.
pub fn promise(m: &mut Machine, call: &Call) -> Value {
    let results = m.heap.list(Vec::new(), false);
    let resolve = m.member(&results, &"push".into());
    m.call(&call.arg(0), Call::with([resolve, Value::unknown()]));
    m.index(&results, &Value::unknown())
}

pub fn then(m: &mut Machine, call: &Call) -> Value {
    let result = m.any(&[call.arg(1), call.arg(2)], |m, handler| match handler {
        Value::Null => call.arg(0),
        _ => m.call(handler, call.pick([0])),
    });
    let is_new = |choice: &&Value| result.choices().len() == 1 || **choice != call.arg(0);
    Value::any_of(result.choices().iter().filter(is_new).cloned())
}

/// `catch` and `finally`, which pass the value on.
pub fn afterwards(m: &mut Machine, call: &Call) -> Value {
    m.perhaps(|m| m.call(&call.arg(1), Call::with([Value::unknown()])));
    call.arg(0)
}

/// A name without brackets in Ruby or Perl, which is a call unless it is a variable.
pub fn bare(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        Value::Function(closure) if closure.code.keeps_this => call.arg(0),
        Value::Function(_) | Value::Library(_) => call_first(m, call),
        variable => variable,
    }
}
