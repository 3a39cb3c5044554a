//! The hook pipeline, and each operation as one typed request and one typed result.
//!
//! [`hook`] turns a host's payload into its answer. [`assess`] is the heart of it: an action in,
//! its effects and verdict out.
//!
//! Invariants: nothing here prints, exits or reads the process's environment, and no failure of
//! ours, be it a panic or a stall, turns a call into a pass.

mod agents;
mod assess;
mod backtest;
mod chart;
mod check;
mod checkpoints;
mod confinement;
mod decisions;
mod doctor;
mod echoes;
mod explain;
mod git;
mod glossary;
mod history;
mod hook;
mod import;
mod names;
mod notices;
mod pause;
mod posture;
mod replay;
mod scars;
mod setup;
mod status;
mod supervision;
mod testing;
mod verify;
mod waiting;
mod witness;
mod worker;

pub use agents::agent_name;
pub use assess::{Assessment, Trial, assess, describe_site, objection_to, try_command};
pub use backtest::{Backtest, BacktestError, Doubt, Retrial, RuleCount, backtest};
pub use chart::*;
pub use check::*;
pub use checkpoints::{
    Asker, CheckpointError, FileDiff, FileStep, Fork, ForkRequest, PastRestore, Plan,
    RestoreRequest, Restored, Restoring, Saved, Treatment, apply_restore, checkpoint_diff,
    checkpoints, fork, past_restores, path_argument, plan_restore, prune_checkpoints,
    save_checkpoint,
};
pub use decisions::*;
pub use doctor::{Diagnosis, HostHealth, doctor};
pub use explain::{Explained, explain, rules};
pub use glossary::{GLOSSARY, Term, term_for};
pub use history::{
    Authorship, BlameRequest, Filter, Follower, ForgetRequest, Forgotten, HistoryError, Report,
    RuleTally, ShowRequest, Source, StepDetail, StepKind, StepSummary, blame, forget, log, report,
    show,
};
pub use hook::hook;
pub use import::{ImportError, ImportReport, ImportState, ImportedAgent, import};
pub use jackstay_chart::{Change as ChartChange, Located, Relation, Shown, StoreError};
pub use jackstay_hosts::{Answer, HOSTS, Heard, Host, INSTALLERS, Installer, Scope, context_in};
pub use jackstay_journal::{Activity, Counts, FindError};
pub use jackstay_replay::{AgentError, Limits};
pub use jackstay_review::{
    Finding as CheckFinding, FindingKind, Level as FindingLevel, Plan as CodePlan,
};
pub use jackstay_rules::policy::{self, set_trust};
pub use jackstay_rules::scars::{RuleError, ScarMode, ScarTest, Status as ScarStatus};
pub use jackstay_rules::{Approval, Rule};
pub use jackstay_worktree::{Environment, LaterVersion, Site};
pub use names::{UnknownName, host_named, installer_named};
pub use pause::{Pause, end_pause, pause};
pub use posture::{LintedFile, MergedPolicy, Posture, lint, merged_policy, posture};
pub use replay::*;
pub use scars::{
    Caught, HitCount, Incident, ListedScar, Proposal, ProposeRequest, Refusal, ScarBacktest,
    ScarChange, ScarDetail, ScarError, ScarList, Signal, Suggestion, Suggestions, accept_scar,
    backtest_scar, dismiss_proposal, list_scars, list_scars_at, propose_scar, remove_scar,
    retire_scar, show_scar, show_scar_at, suggest_scars,
};
pub use setup::obstacles::Finding;
pub use setup::{
    Change, FileReport, Role, SetupError, SetupPlan, SetupReport, SetupRequest, TrustStep,
    UninstallPlan, UninstallRequest, detected_hosts, instruction_block,
};
pub use status::{Status, StatusLine, status, status_line};
pub use supervision::*;
pub use testing::*;
pub use verify::{Check, Verification, VerifyRequest, verify};
pub use waiting::{
    ApprovalError, WaitingCall, find as find_waiting_call, remove_decision, waiting_calls,
};
