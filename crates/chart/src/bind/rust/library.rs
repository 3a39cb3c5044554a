//! The part of the standard library that the binder knows, as one more file.

use std::sync::LazyLock;

use jackstay_syntax::facts::{DefId, Facts};
pub use jackstay_syntax::outline::rust::is_among;
use jackstay_syntax::outline::rust::nodes::{Entry, Meaning};
use jackstay_syntax::outline::{Dialect, outline};

use crate::layout::Bytes;
use crate::{Def, FileId};

pub const LIBRARY: FileId = FileId(u32::MAX);

pub const STANDARD_CRATES: &str = "std core alloc proc_macro test";

pub const PRIMITIVES: &str =
    "bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 f32 f64 f128";

pub const PRELUDE: &str = "Option Some None Result Ok Err Vec String Box Clone Copy Default Drop Eq \
    PartialEq Ord PartialOrd From Into TryFrom TryInto AsRef AsMut Send Sync Sized Unpin Fn FnMut FnOnce \
    AsyncFn AsyncFnMut AsyncFnOnce Iterator IntoIterator DoubleEndedIterator ExactSizeIterator Extend \
    FromIterator ToOwned ToString Future IntoFuture drop size_of size_of_val align_of align_of_val";

/// Members that a type may have though no impl in the project says so.
pub const UNWRITTEN: &str = "into try_into from try_from to_string to_owned borrow borrow_mut type_id \
    clone clone_from clone_into default eq ne lt le gt ge cmp partial_cmp min max clamp hash fmt as_ref \
    as_mut serialize deserialize into_future";

static FACTS: LazyLock<Bytes> = LazyLock::new(|| {
    let source = spelled_out(include_str!("library.txt"));
    Bytes::owned(&outline(Dialect::Rust, source.as_bytes()).unwrap_or_default())
});

pub fn facts() -> Facts<'static> {
    Facts::new(&FACTS)
}

/// The declaration that stands for a name from outside. Some of other crates' are like the library's.
pub fn find(name: &str, is_standard: bool) -> Option<Def> {
    let name = match name {
        "FnMut" | "FnOnce" => "Fn",

        "Mutex" | "RwLock" if is_standard => "Mutex",
        "Mutex" | "RwLock" => "Lock",
        "MutexGuard" | "RwLockReadGuard" | "RwLockWriteGuard" | "Lazy" | "LazyLock"
        | "LazyCell" => "Guard",
        "Ref" | "RefMut" | "AssertUnwindSafe" if is_standard => "Guard",
        "IntoIter" | "IterMut" | "Drain" if is_standard => "Iter",
        "OnceLock" | "OnceCell" => "OnceCell",
        "FxHashMap" | "AHashMap" | "IndexMap" | "HashMap" => "HashMap",
        "FxHashSet" | "AHashSet" | "IndexSet" | "HashSet" => "HashSet",
        "ThinVec" | "ArrayVec" => "Vec",
        "Result" | "Future" => name,
        _ if is_standard => name,
        _ => return None,
    };
    let entry: Entry = facts().node(facts().lookup(DefId::MODULE.0, name).next()?)?;
    match entry.meaning {
        Meaning::Item(id, _) => Some(Def { file: LIBRARY, id }),
        _ => None,
    }
}

/// Repeats each declaration that has names such as `first|last`, once for each of them.
fn spelled_out(source: &str) -> String {
    let Some(bar) = source.find('|') else { return source.to_owned() };
    let (mut text, mut rest, mut bar) = (String::new(), source, Some(bar));
    while let Some(at) = bar {
        let is_in_names = |it: char| it.is_alphanumeric() || "_|".contains(it);
        let first = rest[..at].trim_end_matches(is_in_names).len();
        let last = rest.len() - rest[at..].trim_start_matches(is_in_names).len();
        let start = rest[..first].rfind([';', '{', '}']).map_or(0, |end| end + 1);
        let mut depth = 0;
        let length = rest[last..].find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0 && ";}".contains(it)
        });
        let end = length.map_or(rest.len(), |length| last + length + 1);
        let tail = spelled_out(&rest[last..end]);
        text += &rest[..start];
        text.extend(
            rest[first..last].split('|').flat_map(|name| [&rest[start..first], name, &tail]),
        );
        rest = &rest[end..];
        bar = rest.find('|');
    }
    text + rest
}
