//! The five fields of a SCIP index that say where each symbol occurs.

pub struct Document<'a> {
    pub path: &'a str,
    pub occurrences: Vec<Occurrence<'a>>,
}

#[derive(Default)]
pub struct Occurrence<'a> {
    /// Both count from 0.
    pub line: u32,
    pub column: u32,
    pub symbol: &'a str,
    pub is_definition: bool,
}

pub fn documents(index: &[u8]) -> Option<Vec<Document<'_>>> {
    fields(index)?.into_iter().filter(|(field, _)| *field == 2).map(|it| document(it.1)).collect()
}

fn document(bytes: &[u8]) -> Option<Document<'_>> {
    let mut document = Document { path: "", occurrences: Vec::new() };
    for (field, value) in fields(bytes)? {
        match field {
            1 => document.path = str::from_utf8(value).ok()?,
            2 => document.occurrences.push(occurrence(value)?),
            _ => {}
        }
    }
    Some(document)
}

fn occurrence(bytes: &[u8]) -> Option<Occurrence<'_>> {
    let mut it = Occurrence::default();
    for (field, mut value) in fields(bytes)? {
        match field {
            1 => (it.line, it.column) = (number(&mut value)?, number(&mut value)?),
            2 => it.symbol = str::from_utf8(value).ok()?,
            3 => it.is_definition = number(&mut value)? & 1 == 1,
            _ => {}
        }
    }
    Some(it)
}

/// SCIP has only numbers, and values with a length before them.
fn fields(mut rest: &[u8]) -> Option<Vec<(u32, &[u8])>> {
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let key = number(&mut rest)?;
        let length = if key & 7 == 0 { width(rest)? } else { number(&mut rest)? as usize };
        fields.push((key >> 3, rest.split_off(..length)?));
    }
    Some(fields)
}

fn width(bytes: &[u8]) -> Option<usize> {
    Some(1 + bytes.iter().position(|byte| *byte < 0x80)?)
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    let digits = rest.split_off(..width(rest)?)?;
    Some(digits.iter().rev().fold(0, |high, byte| high << 7 | u32::from(byte & 0x7F)))
}
