//! Lists and maps.

use jackstay_syntax::Language;

use crate::code::interpreter::{Call, Machine, Object, Value};
use crate::marks;

/// Numbers in a range that a loop visits one by one.
const MAX_RANGE: i64 = 24;

/// A new list with the items of the first argument.
pub fn list(m: &mut Machine, call: &Call) -> Value {
    let list = m.heap.add(Object::default());
    m.extend(list, &call.arg(0));
    Value::List(list)
}

/// The same, for calls that may reorder or drop items, by a function if they are given one.
pub fn shuffled(m: &mut Machine, call: &Call) -> Value {
    let (mut items, is_exact) = m.items(&call.arg(0));
    let is_plain_sort = call.name.starts_with("sort") && call.values().count() == 1;
    let is_sorted = is_plain_sort && items.iter().all(|item| item.known_text().is_some());
    if is_sorted {
        items.sort_by(|a, b| a.as_text().cmp(&b.as_text()));
    } else {
        m.call_unknown(None, &call.skip(1));
    }
    if let (Value::List(id), "sort") = (call.arg(0), &*call.name) {
        m.heap.loosen(id, 0);
    }
    m.heap.list(items, is_exact && is_sorted)
}

/// A new list with the arguments, or their items where they are lists.
pub fn flatten(m: &mut Machine, call: &Call) -> Value {
    let list = m.heap.add(Object::default());
    for value in &call.args {
        match value {
            Value::List(_) => m.extend(list, value),
            _ => m.push(list, value.clone()),
        }
    }
    Value::List(list)
}

pub fn flatten_items(m: &mut Machine, call: &Call) -> Value {
    let (items, is_exact) = m.items(&call.arg(0));
    let list = flatten(m, &Call::with(items));
    if let (Value::List(id), false) = (&list, is_exact) {
        m.heap.loosen(*id, 0);
    }
    list
}

pub fn range(m: &mut Machine, call: &Call) -> Value {
    let bounds = match call.args.as_slice() {
        [Value::Int(end)] => Some(0..*end),
        [Value::Int(start), Value::Int(end)] => Some(*start..*end),
        _ => None,
    };
    match bounds
        .filter(|range| range.end.saturating_sub(range.start) <= MAX_RANGE && m.is_leisurely())
    {
        Some(range) => m.heap.list(range.map(Value::Int).collect(), true),
        None => m.heap.list(vec![Value::word()], false),
    }
}

pub fn length(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0) {
        Value::List(id) | Value::Map(id)
            if m.heap[id].sure.is_none() && m.heap[id].bases.is_empty() =>
        {
            Value::count(m.heap[id].items.len() + m.heap[id].entries.len())
        }
        value => value
            .known_text()
            .filter(|it| it.is_ascii())
            .map_or_else(Value::word, |it| Value::count(it.len())),
    }
}

pub fn push(m: &mut Machine, call: &Call) -> Value {
    if let Value::List(list) = call.arg(0) {
        call.rest(1).iter().for_each(|item| m.push(list, item.clone()));
    }
    call.arg(0)
}

pub fn extend(m: &mut Machine, call: &Call) -> Value {
    if let Value::List(list) = call.arg(0) {
        m.extend(list, &call.arg(1));
    }
    call.arg(0)
}

/// Puts items at the front, or for `insert` at the position that comes first.
pub fn insert(m: &mut Machine, call: &Call) -> Value {
    let Value::List(list) = call.arg(0) else { return Value::Null };
    let has_position = &*call.name == "insert";
    let position = if has_position { call.arg(1).as_int() } else { Some(0) };
    let position = position.and_then(|at| usize::try_from(at).ok());
    if position.is_none() || m.heap.is_conditional(list) {
        m.heap.loosen(list, 0);
    }
    m.spend(m.heap[list].items.len() / 64);
    let at = position.unwrap_or(0).min(m.heap[list].items.len());
    m.heap[list].items.splice(at..at, call.rest(1 + usize::from(has_position)).iter().cloned());
    Value::word()
}

/// Takes the last item out, or the first for `shift`, or the one at a position.
pub fn pop(m: &mut Machine, call: &Call) -> Value {
    let is_first = matches!(&*call.name, "shift" | "popleft");
    let position = call.args.get(1).cloned().unwrap_or(Value::Int(if is_first { 0 } else { -1 }));
    let item = m.index(&call.arg(0), &position);
    if let Value::List(list) = call.arg(0) {
        let last = m.heap[list].items.len().checked_sub(1);
        let at = match position {
            Value::Int(0) => last.and(Some(0)),
            Value::Int(-1) => last,
            _ => None,
        };
        take_out(m, list, at);
    }
    item
}

pub fn remove(m: &mut Machine, call: &Call) -> Value {
    if let Value::List(list) = call.arg(0) {
        let at =
            m.heap[list].items.iter().position(|item| m.equals(item, &call.arg(1)) == Some(true));
        take_out(m, list, at);
    }
    Value::Null
}

fn take_out(m: &mut Machine, list: crate::code::interpreter::Id, position: Option<usize>) {
    let is_certain = !m.heap.is_conditional(list);
    m.spend(m.heap[list].items.len() / 64);
    let object = &mut m.heap[list];
    match position.filter(|at| is_certain && *at < object.sure.unwrap_or(usize::MAX)) {
        Some(at) => {
            object.items.remove(at);
            object.sure = object.sure.map(|sure| sure - 1);
        }
        None => m.heap.loosen(list, 0),
    }
}

/// The item at a position, which is the first or last if the call's name says so.
pub fn item(m: &mut Machine, call: &Call) -> Value {
    let position = match &*call.name {
        "at" => call.arg(1),
        "last" => Value::Int(-1),
        "first" => Value::Int(0),
        _ => Value::unknown(),
    };
    m.index(&call.arg(0), &position)
}

fn with_item(m: &mut Machine, function: &Value, item: &Value) -> Value {
    let mut inner = Call { filler: Some(Value::word()), ..Call::with([item.clone()]) };
    match function {
        Value::Null => return item.clone(),
        Value::Function(closure) if m.is(Language::Ruby) && closure.code.parameters.len() > 1 => {
            if let Value::List(_) = item {
                inner.args = m.items(item).0;
            }
        }
        Value::Function(_) => {}
        // Ruby's `&:name`.
        Value::Text(name) if m.is(Language::Ruby) => {
            let method = m.member(item, name);
            return m.call(&method, Call::default());
        }
        _ => inner.filler = None,
    }
    m.call(function, inner)
}

/// Calls the last argument with each item of the first, and lists the results.
pub fn map(m: &mut Machine, call: &Call) -> Value {
    let function = call.callback().cloned().unwrap_or_else(|| call.arg(1));
    let items = match call.arg(0) {
        Value::Map(_) | Value::Handle(_) if m.is(Language::Ruby) => entries(m, call),
        Value::Map(_) if m.is(Language::JavaScript) => values(m, call),
        items => items,
    };
    m.collect(&items, &mut |m, item| Some(with_item(m, &function, &item)))
}

/// The items for which the function may be true, or for `reject` false.
pub fn filter(m: &mut Machine, call: &Call) -> Value {
    let (wanted, mut is_exact) = (&*call.name != "reject", true);
    let list = m.collect(&call.arg(0), &mut |m, item| {
        let answer = with_item(m, &call.arg(1), &item);
        let answer = m.truth(&answer);
        is_exact &= answer.is_some();
        (answer != Some(!wanted)).then_some(item)
    });
    if let (Value::List(id), false) = (&list, is_exact) {
        m.heap.loosen(*id, 0);
    }
    list
}

pub fn find(m: &mut Machine, call: &Call) -> Value {
    let found = filter(m, call);
    let first = m.index(&found, &Value::Int(0));
    let is_sure = matches!(found, Value::List(id) if m.heap[id].sure.is_none());
    if is_sure { first } else { Value::any_of([first, Value::Null]) }
}

/// `any` and `some`, or else `all` and `every`.
pub fn test_all(m: &mut Machine, call: &Call) -> Value {
    let decisive = call.name.starts_with("any") || &*call.name == "some";
    let answers = map(m, call);
    let (answers, is_exact) = m.items(&answers);
    let truths: Vec<_> = answers.iter().map(|answer| m.truth(answer)).collect();
    match truths.contains(&Some(decisive)) {
        true => Value::maybe(is_exact.then_some(decisive)),
        false => Value::maybe((is_exact && !truths.contains(&None)).then_some(!decisive)),
    }
}

pub fn reduce(m: &mut Machine, call: &Call) -> Value {
    let mut total = call.arg(2);
    m.each(&call.arg(0), &mut |m, item| {
        total = m.call(&call.arg(1), Call::with([total.clone(), item]))
    });
    Value::any_of([total, Value::unknown()])
}

pub fn enumerate(m: &mut Machine, call: &Call) -> Value {
    m.collect(&call.arg(0), &mut |m, item| Some(m.heap.list(vec![Value::word(), item], true)))
}

pub fn zip(m: &mut Machine, call: &Call) -> Value {
    let lists: Vec<_> = call.args.iter().map(|list| m.items(list)).collect();
    let is_exact = lists.iter().all(|(_, is_exact)| *is_exact);
    let lengths = lists.iter().map(|(items, _)| items.len());
    let rows =
        (0..if is_exact { lengths.min() } else { lengths.max() }.unwrap_or(0)).map(|position| {
            let row = lists.iter().map(|(items, _)| items.get(position).or(items.last()));
            m.spend(lists.len());
            m.heap
                .list(row.map(|item| item.cloned().unwrap_or_else(Value::unknown)).collect(), true)
        });
    let rows = rows.collect();
    m.heap.list(rows, is_exact)
}

/// A new map with the entries of all the arguments.
pub fn merged(m: &mut Machine, call: &Call) -> Value {
    if call.arg(0).as_handle("<environment>").is_some() {
        return call.arg(0);
    }
    let map = m.heap.map::<&str>([]);
    update(m, &Call { args: [std::slice::from_ref(&map), &call.args].concat(), ..call.clone() })
}

/// A map that makes up entries, or is filled in ways that are not followed.
pub fn open_map(m: &mut Machine, _: &Call) -> Value {
    Value::Map(m.heap.add(Object { sure: Some(0), ..Object::default() }))
}

pub fn update(m: &mut Machine, call: &Call) -> Value {
    let map = call.arg(0);
    call.rest(1).iter().for_each(|other| m.update(&map, other));
    for (name, value) in &call.named {
        m.set_index(&map, &Value::Text(name.clone()), value.clone());
    }
    map
}

/// An entry, or the argument after the key if there is none.
pub fn get(m: &mut Machine, call: &Call) -> Value {
    let value = m.index(&call.arg(0), &call.get(1, "key"));
    match call.get(2, "default") {
        Value::Null => value,
        Value::Function(_) if m.is(Language::Ruby) => {
            m.or_else(&value, |m| m.call(&call.arg(2), Call::default()))
        }
        default if value.as_text().is_some_and(|it| it.starts_with(marks::UNKNOWN)) => {
            Value::any_of([value, default])
        }
        default => m.or_else(&value, |_| default),
    }
}

pub fn set(m: &mut Machine, call: &Call) -> Value {
    m.set_index(&call.arg(0), &call.arg(1), call.arg(2));
    call.arg(0)
}

pub fn set_default(m: &mut Machine, call: &Call) -> Value {
    let value = get(m, call);
    m.set_index(&call.arg(0), &call.arg(1), value.clone());
    value
}

/// Takes an entry out of a map.
pub fn take(m: &mut Machine, call: &Call) -> Value {
    let value = get(m, call);
    if let Value::Map(map) = call.arg(0) {
        m.heap.loosen(map, 0);
    }
    value
}

fn list_entries(
    m: &mut Machine,
    call: &Call,
    item: impl Fn(&mut Machine, Value, Value) -> Value,
) -> Value {
    let (entries, is_exact) = m.entries(&call.arg(0));
    let items = entries.into_iter().map(|(key, value)| item(m, key, value)).collect();
    m.heap.list(items, is_exact)
}

pub fn keys(m: &mut Machine, call: &Call) -> Value {
    list_entries(m, call, |_, key, _| key)
}

pub fn values(m: &mut Machine, call: &Call) -> Value {
    list_entries(m, call, |_, _, value| value)
}

pub fn entries(m: &mut Machine, call: &Call) -> Value {
    list_entries(m, call, |m, key, value| m.heap.list(vec![key, value], true))
}

pub fn flat_map(m: &mut Machine, call: &Call) -> Value {
    let lists = map(m, call);
    flatten_items(m, &Call::with([lists]))
}

pub fn map_lines(m: &mut Machine, call: &Call) -> Value {
    let text = m.text(&call.arg(0));
    let lines = m.lines(&text);
    map(m, &Call::with([lines, call.arg(1)]))
}
