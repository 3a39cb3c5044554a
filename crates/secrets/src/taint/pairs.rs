//! Finds the named values in a line: `KEY=value`, YAML, JSON, a query, a URL's password.

pub(super) struct Pair<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// A bare value in code is an expression, and is left out.
pub(super) fn pairs(line: &str) -> Vec<Pair<'_>> {
    let line = line.strip_prefix("export ").or(line.strip_prefix("- ")).unwrap_or(line);
    let mut found = Vec::from_iter(url_passwords(line));
    let mut from = 0;
    while let Some(at) = line[from..].find(['=', ':']).map(|at| from + at) {
        let before = line[from..at].trim_end_matches([' ', '"', '\'']);
        let mut names = before.rsplit(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
        let name = names.next().unwrap_or_default();
        let is_first = from == 0 && name.len() == before.len();
        let rest = line[at + 1..].trim_start();
        from = at + 1;
        if name.is_empty() || rest.starts_with(['=', ':', '>']) || rest.starts_with("//") {
            continue;
        }
        let is_tight = line[at..].starts_with('=') && rest.len() == line.len() - from;
        let value = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
            _ if is_first && !rest.ends_with([',', ';', '{', '(', ')']) => rest.split(" #").next(),
            _ if is_tight => rest.split([' ', '&', ';', ',', '"', '\'', ')', '=']).next(),
            _ => None,
        };
        found.extend(value.map(|value| Pair { name, value: value.trim() }));
    }
    found
}

fn url_passwords(line: &str) -> impl Iterator<Item = Pair<'_>> {
    line.split("://").skip(1).filter_map(|rest| {
        let (login, _) = rest.split([' ', '/', '"']).next()?.rsplit_once('@')?;
        Some(Pair { name: "password", value: login.split_once(':')?.1 })
    })
}
