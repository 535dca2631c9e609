//! A study's audit trail: who changed what, when and why. It only grows.
//!
//! Each entry's hash covers the one before it and the study's settings, so a change to either shows. It has no secret key.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::{Study, changes};

const CHANGED_ELSEWHERE: &str = "Found changed by another program";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuditEntry {
    /// The computer's local time, with its offset from UTC.
    pub time: String,
    /// The name that the user gave, and the account that they were logged in with.
    pub user: String,
    pub account: String,
    pub action: String,
    pub changes: Vec<String>,
    pub reason: String,
    pub sign_off: Option<SignOff>,
    /// The hash of the study's settings after it.
    pub state: String,
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignOff {
    pub role: SignerRole,
    /// The fingerprint of the results that were signed.
    pub results: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignerRole {
    Analyst,
    Approver,
}

impl SignerRole {
    pub const ALL: [Self; 2] = [Self::Analyst, Self::Approver];

    pub fn name(self) -> &'static str {
        match self {
            Self::Analyst => "Measured by",
            Self::Approver => "Approved by",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct AuditTrail {
    entries: Arc<Vec<Arc<AuditEntry>>>,
    /// The last entry's hash. It is stored apart, so that a trail that was cut short shows.
    head: String,
}

impl PartialEq for AuditTrail {
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && self.entries.len() == other.entries.len()
    }
}

/// Returns the name of the account that runs the program.
fn account() -> String {
    std::env::var(if cfg!(windows) { "USERNAME" } else { "USER" }).unwrap_or_default()
}

impl AuditEntry {
    fn hash_after(&self, previous: &str) -> String {
        digest(&(previous, Self { hash: String::new(), ..self.clone() }))
    }

    /// Returns the user's name, or else their account's.
    pub fn who(&self) -> &str {
        [&self.user, &self.account].into_iter().find(|name| !name.is_empty()).map_or("Unnamed", String::as_str)
    }

    /// Returns the time to the minute.
    pub fn when(&self) -> String {
        format!("{:.16}", self.time)
    }
}

impl AuditTrail {
    pub fn stored(entries: Vec<AuditEntry>, head: String) -> Self {
        Self { entries: Arc::new(entries.into_iter().map(Arc::new).collect()), head }
    }

    pub fn entries(&self) -> &[Arc<AuditEntry>] {
        &self.entries
    }

    pub fn head(&self) -> &str {
        &self.head
    }

    pub fn sign_offs(&self) -> impl DoubleEndedIterator<Item = (&AuditEntry, &SignOff)> {
        self.entries.iter().filter_map(|entry| Some((&**entry, entry.sign_off.as_ref()?)))
    }

    fn is_cut_short(&self) -> bool {
        self.entries.last().map_or("", |last| &last.hash) != self.head
    }

    /// Returns how the entries were altered, as a clause.
    pub fn fault(&self) -> Option<String> {
        let mut previous = "";
        for (number, entry) in (1..).zip(self.entries.iter()) {
            if entry.hash != entry.hash_after(previous) {
                return Some(format!("entry {number} of its audit trail was changed, or one before it was removed"));
            } else if entry.action == CHANGED_ELSEWHERE {
                return Some(format!("it was changed by another program before entry {number} of its audit trail"));
            }
            previous = &entry.hash;
        }
        self.is_cut_short().then(|| "the end of its audit trail was removed".into())
    }
}

impl Study {
    fn state(&self) -> String {
        digest(&(self.settings_digest(), &self.cover))
    }

    /// Returns how the audit trail, or the study behind its back, was altered.
    pub fn audit_fault(&self) -> Option<String> {
        let is_off = self.audit.entries.last().is_some_and(|last| last.state != self.state());
        self.audit
            .fault()
            .or(is_off.then(|| "its settings or corrections are not those that its audit trail ends with".into()))
    }

    /// Adds an entry for what has changed since `before`, if anything has or the trail is empty.
    pub fn record(&mut self, before: &Self, action: &str, user: &str, reason: &str) {
        let changes = changes::between(before, self);
        if changes.is_empty() && self.state() == before.state() && !self.audit.entries.is_empty() {
            return;
        }
        self.note_changes_elsewhere(before, user);
        self.append(
            user,
            AuditEntry { action: action.into(), changes, reason: reason.trim().into(), ..AuditEntry::default() },
        );
    }

    /// Adds an entry that changes nothing: a remark, or a sign-off.
    pub fn attest(&mut self, user: &str, remark: &str, sign_off: Option<SignOff>) {
        self.note_changes_elsewhere(&self.clone(), user);
        let action = sign_off
            .as_ref()
            .map_or("Note".into(), |sign_off| format!("Signed: {} {user}", sign_off.role.name().to_lowercase()));
        self.append(user, AuditEntry { action, reason: remark.trim().into(), sign_off, ..AuditEntry::default() });
    }

    /// Adds an entry for an autosave that was taken in the middle of a change.
    pub fn record_recovery(&mut self, user: &str) {
        if self.audit.entries.last().is_some_and(|last| last.state != self.state()) {
            self.append(
                user,
                AuditEntry {
                    action: "Recovered after a crash in the middle of a change".into(),
                    ..AuditEntry::default()
                },
            );
        }
    }

    /// Keeps a new entry from vouching for what was changed behind the trail's back.
    fn note_changes_elsewhere(&mut self, before: &Self, user: &str) {
        if self.audit.is_cut_short() || self.audit.entries.last().is_some_and(|last| last.state != before.state()) {
            self.append(user, AuditEntry { action: CHANGED_ELSEWHERE.into(), ..AuditEntry::default() });
        }
    }

    fn append(&mut self, user: &str, entry: AuditEntry) {
        let time = chrono::Local::now().format("%Y-%m-%d %H:%M:%S %:z").to_string();
        let mut entry = AuditEntry { time, user: user.trim().into(), account: account(), state: self.state(), ..entry };
        entry.hash = entry.hash_after(self.audit.entries.last().map_or("", |last| &last.hash));
        self.audit.head.clone_from(&entry.hash);
        Arc::make_mut(&mut self.audit.entries).push(Arc::new(entry));
    }
}
