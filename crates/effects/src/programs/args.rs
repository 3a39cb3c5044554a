//! Command lines, read the way `getopt` reads them.

/// In every method, a list of options is one string with spaces between them: `"-f --force"`.
pub struct Args<'a> {
    pub options: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if it was given.
    pub dashes: Option<usize>,
    /// For [`Args::leading`], everything from the first operand on.
    pub rest: &'a [String],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Anywhere,
    Leading,
    Unclustered,
}

impl<'a> Args<'a> {
    /// Options may stand anywhere. Those in `valued` take a value.
    pub fn parse(arguments: &'a [String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Anywhere)
    }

    /// For programs such as compilers, whose `-name` is one option and not four.
    pub fn unclustered(arguments: &'a [String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Unclustered)
    }

    /// Options end at the first operand, as for a program that runs another.
    pub fn leading(arguments: &'a [String], valued: &str) -> Self {
        Self::read(arguments, valued, Style::Leading)
    }

    /// Passes over the first word of `rest`, and reads the options after it.
    pub fn skip_operand(&mut self, valued: &str) {
        let mut later = Self::leading(self.rest.get(1..).unwrap_or_default(), valued);
        self.options.append(&mut later.options);
        self.rest = later.rest;
    }

    fn read(arguments: &'a [String], valued: &str, style: Style) -> Self {
        let mut args = Self { options: Vec::new(), operands: Vec::new(), dashes: None, rest: &[] };
        let mut words = arguments.iter();
        loop {
            let rest = words.as_slice();
            let Some(word) = words.next() else { return args };
            let mut next_value = || words.next().map(String::as_str);
            if word == "--" && args.dashes.is_none() {
                args.dashes = Some(args.operands.len());
            } else if args.dashes.is_some() || word.len() < 2 || !word.starts_with('-') {
                if style == Style::Leading {
                    args.rest = rest;
                    return args;
                }
                args.operands.push(word);
            } else if let Some((name, value)) = word.split_once('=').filter(|(name, _)| {
                name.starts_with("--") || name.len() > 2 && listed(valued, name)
            }) {
                args.options.push((name.to_owned(), Some(value)));
            } else if listed(valued, word) {
                args.options.push((word.clone(), next_value()));
            } else if word.starts_with("--") || style == Style::Unclustered {
                args.options.push((word.clone(), None));
            } else {
                for (position, letter) in word.char_indices().skip(1) {
                    let name = format!("-{letter}");
                    if listed(valued, &name) {
                        let attached = &word[position + letter.len_utf8()..];
                        let value = if attached.is_empty() { next_value() } else { Some(attached) };
                        args.options.push((name, value));
                        break;
                    }
                    args.options.push((name, None));
                }
            }
        }
    }

    /// Spells out long options that were shortened, as GNU programs and git allow.
    pub fn completing(mut self, long_options: &str) -> Self {
        for (name, _) in &mut self.options {
            let full = long_options.split(' ').find(|full| full.starts_with(name.as_str()));
            if let Some(full) = full.filter(|_| name.len() > 2 && !listed(long_options, name)) {
                *name = full.to_owned();
            }
        }
        self
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    pub fn count(&self, names: &str) -> usize {
        self.options.iter().filter(|(name, _)| listed(names, name)).count()
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let given = self.options.iter().filter(|(name, _)| listed(names, name));
        given.filter_map(|(_, value)| *value).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn operand(&self, position: usize) -> &'a str {
        self.operands.get(position).copied().unwrap_or_default()
    }

    /// The operands from `position` on.
    pub fn operands_from(&self, position: usize) -> &[&'a str] {
        self.operands.get(position..).unwrap_or_default()
    }
}

/// Whether `name` is one of the space-separated words of `list`.
pub fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn options_cluster_attach_and_follow_operands() {
        let line = words("-xzf a.tgz src -C/tmp --exclude=.env -- -v");
        let args = Args::parse(&line, "-f -C");
        assert!(args.has("-z") && !args.has("-v"));
        assert_eq!(args.value("-f"), Some("a.tgz"));
        assert_eq!(args.value("-C"), Some("/tmp"));
        assert_eq!(args.value("--exclude"), Some(".env"));
        assert_eq!((args.operands, args.dashes), (vec!["src", "-v"], Some(1)));
    }

    #[test]
    fn leading_options_leave_the_command_whole() {
        let line = words("-u root rm -rf x");
        assert_eq!(Args::leading(&line, "-u").rest, &line[2..]);
    }

    #[test]
    fn a_shortened_option_is_completed_unless_it_is_whole() {
        let line = words("--har --force");
        let args = Args::parse(&line, "").completing("--hard --force-with-lease --force");
        assert!(args.has("--hard") && args.has("--force") && !args.has("--force-with-lease"));
    }
}
