//! The methods that Python calls by itself, so that no reference shows what they have to take.

use jackstay_chart::facts::{Arguments, Flags, Passing};
use jackstay_chart::{Chart, Def, Dialect};
use jackstay_model::text::counted;

use super::fit::{misfit, signature_of, spelled};
use crate::review::{has_flag, name_of};
use crate::text::has_word;

/// By the number of arguments that they get besides the object, and without their underscores.
const CALLED_WITH: [&str; 4] = [
    "abs aenter aiter anext await bool bytes del enter float fspath hash index int invert iter len \
     neg next pos repr reversed str",
    "add and contains delattr delitem eq floordiv format ge getattr getattribute getitem gt iadd imul \
     ior isub le lt matmul missing mod mul ne or radd rmul rsub sub truediv xor",
    "set set_name setattr setitem",
    "aexit exit",
];

/// Python uses the result of these at once, or drops it, and never awaits it.
const NEVER_ASYNC: &str = "bool bytes contains del enter exit float fspath hash index init int iter \
    len repr setattr setitem str";

/// Why Python can no longer call `member`, if so.
pub(super) fn fault(chart: &Chart, member: Def) -> Option<String> {
    let name = name_of(chart, member);
    let word = name.strip_prefix("__")?.strip_suffix("__")?;
    let own = signature_of(chart, member).filter(|it| {
        chart.dialect(member.file) == Dialect::Python
            && !it.is_opaque
            && !has_flag(chart, member, Flags::OVERLOAD | Flags::PROPERTY)
            && it.parameters.first().is_some_and(|it| it.passing == Passing::Receiver)
    })?;
    if own.is_async && has_word(NEVER_ASYNC, word) {
        return Some(format!("`{name}` is async, and Python does not await it"));
    }
    let count = CALLED_WITH.iter().position(|names| has_word(names, word))?;
    misfit(&own, &Arguments { positional: count as u32, ..Arguments::default() }, true)?;
    Some(format!("Python calls `{}` with {}", spelled(name, &own), counted(count, "argument")))
}
