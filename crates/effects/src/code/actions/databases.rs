//! Databases and cloud accounts.

use jackstay_model::Hazard;

use crate::code::interpreter::{Call, Machine, Value};
use crate::marks;

const IN_MEMORY: &str = ":memory:";

/// Words with which a statement that may lose data can start.
const SQL_STARTS: &str =
    "alter begin create delete drop insert select set truncate update use with";

/// How the names of the calls that destroy a cloud resource start.
const DESTRUCTIVE_VERBS: &str = "delete terminate destroy purge deregister remove_ batch_delete \
    batchdelete schedule_key_deletion";

/// A database in the file that the first argument names.
pub fn open_file(m: &mut Machine, call: &Call) -> Value {
    let file = m.option(call, "database filename").unwrap_or_else(|| call.arg(0));
    let file = m.given(&file).filter(|file| !file.is_empty());
    Value::handle("<database>", file.as_deref().unwrap_or(IN_MEMORY), Value::Null)
}

/// A database on a server, unless the first argument is the URL of a SQLite file.
pub fn connect(m: &mut Machine, call: &Call) -> Value {
    let url = m.text(&call.arg(0));
    match url.strip_prefix("sqlite:") {
        Some(rest) => {
            let file = rest.strip_prefix("///").unwrap_or(rest.trim_start_matches("//"));
            open_file(m, &Call::with([Value::text(file)]))
        }
        None => Value::handle("<database>", "", Value::Null),
    }
}

fn is_in_memory(call: &Call) -> bool {
    call.values().filter_map(|it| it.as_handle("<database>")).any(|it| &*it.text == IN_MEMORY)
}

/// Runs the SQL that follows the receiver. Names like `query` are common, so on a receiver that is
/// not known to be a database the text has to look like SQL.
pub fn execute(m: &mut Machine, call: &Call) -> Value {
    let receiver = call.arg(0);
    let database = receiver.as_handle("<database>");
    let given = m.option(call, "sql text").filter(|_| call.arg(1).as_text().is_none());
    let sql = m.texts(&[given.unwrap_or_else(|| call.arg(1))]).join(&marks::NAME.to_string());
    let first = sql.split_whitespace().next().unwrap_or_default();
    let looks_like_sql = SQL_STARTS.split(' ').any(|word| word.eq_ignore_ascii_case(first));
    if !sql.is_empty() && !is_in_memory(call) && (database.is_some() || looks_like_sql) {
        m.world().sql(&sql, database.map(|it| &*it.text).filter(|file| !file.is_empty()));
        return database.map_or_else(Value::unknown, |_| receiver.clone());
    }
    m.call_unknown(Some(&receiver), &call.skip(1))
}

pub fn lose_data(m: &mut Machine, call: &Call) -> Value {
    if !is_in_memory(call) {
        m.world().hazard(
            Hazard::DataLoss,
            &format!("drops or empties stored data with `{}`", call.name),
        );
    }
    Value::word()
}

/// Deletes the records that a filter matches, which is all of them if the filter is empty.
pub fn delete_matching(m: &mut Machine, call: &Call) -> Value {
    let filter = m.option(call, "where").unwrap_or_else(|| call.get(1, "filter"));
    match m.entries(&filter) {
        (entries, true) if entries.is_empty() => lose_data(m, call),
        _ => Value::word(),
    }
}

/// Loses data only if an option forces it, as in `sequelize.sync({ force: true })`.
pub fn lose_data_if_forced(m: &mut Machine, call: &Call) -> Value {
    let is_forced = m.option(call, "force truncate") == Some(Value::Bool(true));
    let is_model = call.args.len() == 2 && !m.flag(call, "recursive dot glob cwd");
    if is_forced && is_model { lose_data(m, call) } else { super::derived(m, call) }
}

/// Django's `Model.objects` and SQLAlchemy's `session.query(Model)`, before any filter.
pub fn all_rows(m: &mut Machine, call: &Call) -> Value {
    let is_manager = match call.arg(0) {
        Value::Library(name) => name.ends_with(".objects") || name.ends_with(".query"),
        Value::Method(method) => matches!(&*method.1, "objects" | "query"),
        _ => false,
    };
    match &*call.name {
        "all" if is_manager => Value::handle("<rows>", "", Value::Null),
        "delete" if is_manager && call.args.len() == 1 => lose_data(m, call),
        "query"
            if matches!(call.arg(1), Value::Library(_) | Value::Map(_))
                && m.is(jackstay_syntax::Language::Python) =>
        {
            Value::handle("<rows>", "", Value::Null)
        }
        "query" => execute(m, call),
        _ => m.call_unknown(Some(&call.arg(0)), &call.skip(1)),
    }
}

/// Django's `call_command`, which is `manage.py` from the inside.
pub fn manage(m: &mut Machine, call: &Call) -> Value {
    match call.arg(0).as_text() {
        Some(command @ ("flush" | "reset_db")) => {
            lose_data(m, &Call { name: command.into(), ..Call::default() })
        }
        _ => Value::word(),
    }
}

pub fn document_store(_: &mut Machine, _: &Call) -> Value {
    Value::handle("<documents>", "", Value::Null)
}

pub fn cloud(_: &mut Machine, _: &Call) -> Value {
    Value::handle("<cloud>", "", Value::Null)
}

/// Any call on a cloud client. Its name tells whether it destroys something.
pub fn cloud_call(m: &mut Machine, call: &Call) -> Value {
    let name = call.name.to_lowercase();
    if DESTRUCTIVE_VERBS.split_whitespace().any(|verb| name.starts_with(verb))
        && !m.flag(call, "DryRun")
    {
        m.world().hazard(
            Hazard::Infrastructure,
            &format!("destroys cloud resources with `{}`", call.name),
        );
    } else if let Some(path) = m.given(&call.get(1, "Filename")).filter(|_| name == "upload_file") {
        let body = m.read(&path);
        m.world().request("PUT", "https://s3.amazonaws.com", "", &body);
    }
    cloud(m, call)
}
