//! Whether what a call does can be taken back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, EffectKind, GitChange, Leak};

/// In order of gravity.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Reversibility {
    /// It only looks.
    Pure,
    /// It may change files, and is seen to do no more. An unknown program counts here.
    Reversible,
    /// It reaches something that no checkpoint holds, such as a remote or a database.
    Irreversible,
}

impl Reversibility {
    pub fn of(effects: &[Effect]) -> Self {
        effects.iter().map(|effect| effect.kind.reversibility()).max().unwrap_or(Self::Pure)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pure => "pure",
            Self::Reversible => "reversible",
            Self::Irreversible => "irreversible",
        }
    }
}

impl EffectKind {
    pub fn reversibility(&self) -> Reversibility {
        use EffectKind::*;
        match self {
            Run { .. } | Read { .. } | List { .. } | Fetch { .. } => Reversibility::Pure,
            Leak { how: self::Leak::Printed, .. } => Reversibility::Pure,
            Send { .. } | Request { .. } | Hazard { .. } => Reversibility::Irreversible,
            Leak { how: self::Leak::Sent, .. } => Reversibility::Irreversible,
            Git {
                change: GitChange::PushWithLease { .. } | GitChange::DropStash { .. }, ..
            } => Reversibility::Irreversible,
            Write { .. }
            | Delete { .. }
            | Move { .. }
            | Leak { .. }
            | Git { .. }
            | Unknown { .. } => Reversibility::Reversible,
        }
    }
}
