//! Looks things up by a name that a person typed.

use jackstay_hosts::{HOSTS, Host, INSTALLERS, Installer};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("no {kind} is named `{name}`")]
pub struct UnknownName {
    pub kind: &'static str,
    pub name: String,
    /// Up to three known names, the likeliest first.
    pub nearest: Vec<&'static str>,
}

pub fn host_named(name: &str) -> Result<&'static dyn Host, UnknownName> {
    find("supported host", name, HOSTS, |host| host.name())
}

pub fn installer_named(name: &str) -> Result<&'static dyn Installer, UnknownName> {
    find("supported host", name, INSTALLERS, |host| host.name())
}

/// The [`likeness`] above which one name is probably a slip for the other.
pub(crate) const LIKELY: f64 = 0.8;

pub(crate) fn likeness(known: &str, typed: &str) -> f64 {
    let (known, typed) = (known.to_lowercase(), typed.to_lowercase());
    strsim::jaro_winkler(&known, &typed) + f64::from(u8::from(known.contains(&typed)))
}

pub(crate) fn find<T: Copy>(
    kind: &'static str,
    name: &str,
    known: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, UnknownName> {
    known.iter().copied().find(|item| name_of(*item) == name).ok_or_else(|| {
        let likeness = |known: &str| likeness(known, name);
        let mut nearest: Vec<_> = known.iter().copied().map(name_of).collect();
        nearest.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        let likely = nearest.iter().take(3).filter(|known| likeness(known) > LIKELY).count();
        nearest.truncate(if likely == 0 { 3 } else { likely });
        UnknownName { kind, name: name.to_owned(), nearest }
    })
}
