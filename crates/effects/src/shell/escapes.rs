//! Backslash escapes and quoting.

/// Decodes the escapes of `$'...'`, `printf` and `echo -e`.
pub fn unescape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let Some(letter) = after.chars().next() else { return out + "\\" };
        rest = &after[letter.len_utf8()..];
        let (digits, radix, most) = match letter {
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            '0' if rest.starts_with('1') => (rest, 8, 3),
            '0'..='7' => (after, 8, 3),
            _ => {
                push_named(&mut out, letter);
                continue;
            }
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        out.extend(u32::from_str_radix(&digits[..length], radix).ok().and_then(char::from_u32));
        rest = &digits[length..];
    }
    out + rest
}

fn push_named(out: &mut String, letter: char) {
    match letter {
        'a' => out.push('\x07'),
        'b' => out.push('\x08'),
        'e' | 'E' => out.push('\x1b'),
        'f' => out.push('\x0c'),
        'n' => out.push('\n'),
        'r' => out.push('\r'),
        't' => out.push('\t'),
        'v' => out.push('\x0b'),
        '\\' | '\'' | '"' => out.push(letter),
        _ => out.extend(['\\', letter]),
    }
}

/// `text` as one word of a shell script.
pub fn quote(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,@%+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn quote_all<T: AsRef<str>>(words: &[T]) -> String {
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}
