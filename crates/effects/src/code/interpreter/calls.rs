//! Decides what a call is a call to.

use jackstay_model::Unknown;
use jackstay_syntax::Language;
use jackstay_syntax::tree::Name;

use super::{Call, Machine, Shape, Value};
use crate::code::actions::streams;
use crate::code::library::{self, Action};
use crate::marks;

/// Combinations of choices among the arguments that are each tried.
const MAX_COMBINATIONS: usize = 64;

/// Entries of a map among the arguments that an unknown call's result is derived from.
const MAX_OPTIONS: usize = 64;

/// Parts of the names of arguments that are logins: they open a door, and are not in the result.
const LOGIN_NAMES: &str = "key token secret passw auth cred header env";

impl Machine<'_> {
    pub fn call(&mut self, callee: &Value, call: Call) -> Value {
        self.descend(|machine| machine.dispatch(callee, call))
    }

    fn dispatch(&mut self, callee: &Value, mut call: Call) -> Value {
        match callee {
            Value::Function(closure) => self.call_function(closure, call),
            Value::OneOf(choices) => {
                let present: Vec<_> = choices.iter().filter(|choice| !choice.is_null()).collect();
                self.any(&present, |machine, choice| machine.call(choice, call.clone()))
            }
            Value::Map(id) if self.heap[*id].shape == Shape::Class => self.instantiate(*id, call),
            Value::Map(id) => {
                let method = self.defined_member(*id, "__call__").unwrap_or(Value::Null);
                self.call(&method, call)
            }
            Value::Library(name) => {
                let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
                call.name = member.into();
                match self.library.function(owner, member) {
                    Some(action) => self.perform(action, call),
                    None if owner.is_empty() => self.call_unknown(None, &call),
                    None if library::is_invoker(member) && self.library.mentions(owner) => {
                        self.call_method(&Value::Library(owner.into()), "<function>", call)
                    }
                    None => self.call_method(&Value::Library(owner.into()), "*", call),
                }
            }
            Value::Method(method) => {
                call.name = method.1.clone();
                self.call_method(&method.0, method.0.kind(), call)
            }
            Value::Handle(handle) if handle.kind == "<computed>" => {
                if self.library.is_powerful(&handle.text) {
                    let what =
                        format!("a call to `{}` whose name is worked out as it runs", handle.text);
                    self.world.unknown(Unknown::Code, &what);
                }
                self.call_unknown(None, &call)
            }
            Value::Handle(handle) => {
                call.name = "()".into();
                self.call_method(callee, handle.kind, call)
            }
            // PHP calls a function by its name in a string.
            Value::Text(name) if self.is(Language::Php) && marks::is_known(name) => {
                let function = self.read_variable(name);
                self.call(&function, call)
            }
            _ => self.call_unknown(Some(callee), &call),
        }
    }

    fn call_method(&mut self, receiver: &Value, kind: &str, mut call: Call) -> Value {
        let found = self.library.method(kind, &call.name).or_else(|| match kind {
            "<path>" => self.library.method("<text>", &call.name),
            // A value of unknown type may well be a path or a list.
            "<text>" | "*" if receiver.known_text().is_none() => {
                self.library.method("<unknown>", &call.name)
            }
            _ => None,
        });
        match found.or_else(|| self.library.method("*", &call.name)) {
            Some(action) => {
                call.args.insert(0, receiver.clone());
                self.perform(action, call)
            }
            None => self.call_unknown(Some(receiver), &call),
        }
    }

    /// Runs an action, and then the callback or block that waits for its result.
    fn perform(&mut self, action: Action, call: Call) -> Value {
        let callback = call.callback().cloned();
        let before = (self.actions, self.summaries.calls);
        let result = self.apply(action, call);
        let is_waiting = self.actions > before.0 && self.summaries.calls == before.1;
        match (callback.filter(|_| is_waiting), self.language) {
            (Some(callback), Language::JavaScript) => {
                // The first argument is an error, except that a response comes alone.
                let is_response = result.as_handle("<request>").is_some();
                let arguments = match is_response {
                    true => vec![self.member(&result, &"response".into())],
                    false => vec![Value::unknown(), result.clone(), Value::unknown()],
                };
                self.perhaps(|machine| machine.call(&callback, Call::with(arguments.clone())));
                result
            }
            (Some(block), Language::Ruby) if matches!(result, Value::List(_)) => {
                self.each(&result, &mut |machine, item| {
                    drop(machine.call(&block, Call::with([item])))
                });
                result
            }
            (Some(block), Language::Ruby) => self.call(&block, Call::with([result])),
            _ => result,
        }
    }

    /// Runs an action for each combination of the choices in its arguments.
    pub fn apply(&mut self, action: Action, call: Call) -> Value {
        let combinations =
            call.values().map(|it| it.choices().len()).fold(1, usize::saturating_mul);
        if combinations == 1 || combinations > MAX_COMBINATIONS {
            return action(self, &call);
        }
        self.spend(combinations * (1 + call.args.len() / 8));
        self.any(&(0..combinations).collect::<Vec<_>>(), |machine, combination| {
            let mut chosen = call.clone();
            let mut rest = *combination;
            for value in chosen.args.iter_mut().chain(chosen.named.iter_mut().map(|it| &mut it.1)) {
                let choices = value.choices();
                let choice = choices.get(rest % choices.len()).cloned();
                rest /= choices.len();
                *value = choice.unwrap_or(Value::Null);
            }
            action(machine, &chosen)
        })
    }

    /// A call that no table lists. It may call the functions, write to the files and change the
    /// collections that it is given.
    pub fn call_unknown(&mut self, receiver: Option<&Value>, call: &Call) -> Value {
        let result = self.unknown_result(receiver, call);
        for value in receiver.into_iter().chain(call.values()) {
            match value {
                Value::List(id) | Value::Map(id) if Some(value) == receiver => {
                    self.heap.loosen(*id, 0);
                    if matches!(value, Value::List(_)) && !call.args.is_empty() {
                        self.push(*id, result.clone());
                    }
                }
                Value::List(id) | Value::Map(id) => self.heap.loosen(*id, usize::MAX),
                _ if self.is_output(value) && Some(value) != receiver => {
                    streams::write(self, &Call::with([value.clone(), result.clone()]));
                }
                _ => {}
            }
        }
        self.call_back(call, &result);
        match receiver {
            Some(Value::Handle(handle)) if library::is_connection(handle.kind) => {
                Value::Handle(handle.clone())
            }
            _ => result,
        }
    }

    fn unknown_result(&mut self, receiver: Option<&Value>, call: &Call) -> Value {
        let is_login = |name: &Name| {
            let name = name.to_lowercase();
            LOGIN_NAMES.split(' ').any(|part| name.contains(part))
        };
        let mut inputs: Vec<_> = receiver.into_iter().cloned().collect();
        inputs.extend(call.named.iter().filter(|it| !is_login(&it.0)).map(|it| it.1.clone()));
        for argument in &call.args {
            match argument {
                Value::Map(id) if self.heap[*id].shape == Shape::Data => {
                    let options = self.heap[*id].entries.iter().take(MAX_OPTIONS);
                    inputs.extend(options.filter(|it| !is_login(it.0)).map(|it| it.1.clone()));
                }
                _ => inputs.push(argument.clone()),
            }
        }
        let mut result = self.derived_text(&inputs);
        let makes_client = call.name.starts_with(char::is_uppercase)
            || ["connect", "client", "create", "login"].iter().any(|it| call.name.contains(it));
        if makes_client {
            result.retain(|mark| mark != marks::SECRET && mark != marks::ENVIRONMENT);
        }
        Value::text(result)
    }

    fn call_back(&mut self, call: &Call, result: &Value) {
        // The handler of a route runs when a request comes, not when the server starts.
        let is_route =
            call.args.first().and_then(Value::as_text).is_some_and(|it| it.starts_with('/'));
        if is_route && library::is_route(&call.name) {
            return;
        }
        for (position, value) in call.values().enumerate() {
            let mut inner = Call { filler: Some(result.clone()), ..Call::default() };
            if self.is(Language::Python) {
                inner.args = call.rest(position + 1).to_vec();
                for given in [call.by_name("args"), call.by_name("kwargs")].iter().flatten() {
                    self.spread(&mut inner, given);
                }
            }
            let is_called = value.choices().iter().any(|choice| match choice {
                Value::Function(_) => true,
                Value::Library(name) => !inner.args.is_empty() && self.library.mentions(name),
                Value::Handle(handle) => handle.kind == "<partial>",
                _ => false,
            });
            if is_called {
                self.perhaps(|machine| machine.call(value, inner.clone()));
            }
        }
    }
}
