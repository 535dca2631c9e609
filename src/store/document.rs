//! A study with its undo and redo. Each change by the user is a step. A result that arrives is none.
//!
//! Each step, and each undo, becomes an entry of the audit trail when its gesture ends. The trail itself is never undone.

use std::collections::HashMap;
use std::sync::Arc;

use super::edit::Edit;
use super::{AuditTrail, Sample, SignOff, Study, changes};
use crate::model::SampleId;

/// The most steps of undo. Older ones are forgotten, so that a long day takes no more memory than a short one.
const MAX_STEPS: usize = 1000;

struct Step {
    name: &'static str,
    study: Study,
}

/// A change that is not in the audit trail yet.
struct Unrecorded {
    before: Study,
    action: String,
    way_back: WayBack,
}

/// How a change is taken back without a trace, if the user gives no reason for it.
#[derive(Clone, Copy)]
enum WayBack {
    DropSteps(usize),
    Undo,
    Redo,
}

#[derive(Default)]
pub struct Document {
    present: Study,
    past: Vec<Step>,
    future: Vec<Step>,
    /// While a drag or a run of typing lasts, changes of the last step's name join it.
    is_in_gesture: bool,
    /// The name that the audit trail records.
    pub user: String,
    unrecorded: Option<Unrecorded>,
    /// The last reason for correcting a sample, which holds for further corrections of it.
    standing_reason: Option<(SampleId, String)>,
}

impl Document {
    pub fn new(study: Study) -> Self {
        Self { present: study, ..Self::default() }
    }

    pub fn study(&self) -> &Study {
        &self.present
    }

    /// Returns the study as the audit trail has it, which is without a change that is still under way.
    pub fn recorded_study(&self) -> Study {
        let recorded = self.unrecorded.as_ref().map_or(&self.present, |unrecorded| &unrecorded.before);
        Study { audit: self.present.audit.clone(), ..recorded.clone() }
    }

    pub fn apply(&mut self, edit: Edit) {
        self.edit(edit.name(), |study| edit.apply(study));
    }

    /// Changes the study as a step of undo. `name` completes "Undo …". A change that changes nothing leaves no step.
    pub fn edit(&mut self, name: &'static str, change: impl FnOnce(&mut Study)) {
        let mut changed = self.present.clone();
        change(&mut changed);
        if changed == self.present {
            return;
        }
        changed.clear_outdated_reviews(&self.present);
        let joins = self.is_in_gesture && self.next_undo() == Some(name);
        if !joins {
            self.record_if_allowed();
            changed.audit = self.present.audit.clone();
        }
        let before = Study { audit: AuditTrail::default(), ..std::mem::replace(&mut self.present, changed) };
        self.begin_entry(&before, capitalised(name), WayBack::DropSteps(0));
        if !joins {
            self.past.push(Step { name, study: before });
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
            if let Some(Unrecorded { way_back: WayBack::DropSteps(count), .. }) = &mut self.unrecorded {
                *count += 1;
            }
        }
        self.future.clear();
        self.is_in_gesture = true;
    }

    /// Makes a change that must not be lost for want of a reason. Any deviation that it brings waits for one.
    pub fn edit_for_good(&mut self, name: &'static str, change: impl FnOnce(&mut Study)) {
        self.end_gesture();
        self.edit(name, change);
        self.is_in_gesture = false;
        self.record("");
    }

    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
        self.record_if_allowed();
    }

    fn begin_entry(&mut self, before: &Study, action: String, way_back: WayBack) {
        self.unrecorded.get_or_insert_with(|| Unrecorded { before: before.clone(), action, way_back });
    }

    /// Records the open change, unless it must wait for its reason.
    fn record_if_allowed(&mut self) {
        let Some(Unrecorded { before, .. }) = &self.unrecorded else { return };
        let corrected = corrected_samples(before, &self.present);
        let standing = self.standing_reason.clone().filter(|(id, _)| corrected == [*id]).map(|(_, reason)| reason);
        let has_bare_corrections = before.is_locked() && !corrected.is_empty() && standing.is_none();
        if !has_bare_corrections && !departs_from_locked_method(before, &self.present) {
            self.record(&standing.unwrap_or_default());
        }
    }

    fn record(&mut self, reason: &str) {
        if let Some(Unrecorded { before, action, .. }) = self.unrecorded.take() {
            self.present.record(&before, &action, &self.user, reason);
        }
    }

    /// Returns the changes that wait for a reason, if any do.
    pub fn awaiting_reason(&self) -> Option<Vec<String>> {
        let unrecorded = self.unrecorded.as_ref().filter(|_| self.wants_reason())?;
        Some(changes::between(&unrecorded.before, &self.present))
    }

    pub fn wants_reason(&self) -> bool {
        self.unrecorded.is_some() && !self.is_in_gesture
    }

    /// Gives the reason for the waiting change, and for each deviation that has none.
    pub fn give_reason(&mut self, reason: &str) {
        self.begin_entry(&self.present.clone(), "The reason for a deviation".into(), WayBack::DropSteps(0));
        if let Some(Unrecorded { before, .. }) = &self.unrecorded
            && let [only] = corrected_samples(before, &self.present)[..]
        {
            self.standing_reason = Some((only, reason.to_owned()));
        }
        self.present.explain(reason);
        self.record(reason);
    }

    /// Takes back the change that waits for a reason.
    pub fn withdraw(&mut self) {
        let Some(Unrecorded { before, way_back, .. }) = self.unrecorded.take() else { return };
        match way_back {
            WayBack::DropSteps(count) => {
                self.past.truncate(self.past.len().saturating_sub(count));
                self.exchange(Step { name: "", study: before });
            }
            WayBack::Undo => self.step_back(),
            WayBack::Redo => self.step_forward(),
        }
    }

    /// Adds a remark or a sign-off to the audit trail.
    pub fn attest(&mut self, remark: &str, sign_off: Option<SignOff>) {
        self.present.attest(&self.user, remark, sign_off);
    }

    /// Begins the audit trail of a study that has none, so that every saved study has one.
    pub fn begin_trail(&mut self) {
        if self.present.audit.entries().is_empty() {
            self.present.record(&self.present.clone(), "Began the audit trail", &self.user, "");
        }
    }

    /// Adds a result to a sample. This is no step of undo: the user did nothing.
    pub fn add_result(&mut self, id: SampleId, add: impl FnOnce(&mut Sample)) {
        if let Some(sample) = self.present.sample_mut(id) {
            add(sample);
        }
    }

    pub fn next_undo(&self) -> Option<&'static str> {
        self.past.last().map(|step| step.name)
    }

    pub fn next_redo(&self) -> Option<&'static str> {
        self.future.last().map(|step| step.name)
    }

    pub fn undo(&mut self) {
        if let Some(name) = self.next_undo() {
            self.travel(format!("Undo {name}"), Self::step_back, WayBack::Redo);
        }
    }

    pub fn redo(&mut self) {
        if let Some(name) = self.next_redo() {
            self.travel(format!("Redo {name}"), Self::step_forward, WayBack::Undo);
        }
    }

    fn travel(&mut self, action: String, step: fn(&mut Self), way_back: WayBack) {
        self.end_gesture();
        if !self.wants_reason() {
            self.begin_entry(&self.present.clone(), action, way_back);
            step(self);
            self.record_if_allowed();
        }
    }

    fn step_back(&mut self) {
        if let Some(step) = self.past.pop().map(|step| self.exchange(step)) {
            self.future.push(step);
        }
    }

    fn step_forward(&mut self) {
        if let Some(step) = self.future.pop().map(|step| self.exchange(step)) {
            self.past.push(step);
        }
    }

    /// Goes to a step's study, and returns the step back. Results that arrived since the step was taken stay.
    fn exchange(&mut self, Step { name, mut study }: Step) -> Step {
        study.take_results_of(&self.present);
        self.is_in_gesture = false;
        study.audit = std::mem::take(&mut self.present.audit);
        Step { name, study: std::mem::replace(&mut self.present, study) }
    }
}

fn capitalised(name: &str) -> String {
    let name = name.strip_prefix("the ").unwrap_or(name);
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

fn corrected_samples(old: &Study, new: &Study) -> Vec<SampleId> {
    let earlier: HashMap<_, _> = old.samples.iter().map(|sample| (sample.id, sample)).collect();
    let is_corrected =
        |sample: &&Arc<Sample>| earlier.get(&sample.id).is_some_and(|old| old.corrections != sample.corrections);
    new.samples.iter().filter(is_corrected).map(|sample| sample.id).collect()
}

/// Whether the change brings a new deviation, or takes a locked method off measured samples, or them out of their replicate.
fn departs_from_locked_method(old: &Study, new: &Study) -> bool {
    if !old.is_locked() {
        return false;
    }
    let (known, present) =
        (old.unexplained(), HashMap::<_, _>::from_iter(new.samples.iter().map(|sample| (sample.id, sample))));
    let has_left = |sample: &Arc<Sample>| {
        present.get(&sample.id).is_none_or(|now| {
            now.is_ruler != sample.is_ruler
                || now.details.group != sample.details.group
                || now.details.replicate != sample.details.replicate
        })
    };
    new.unexplained()
        .iter()
        .any(|deviation| known.iter().all(|old| (old.setting, &old.used) != (deviation.setting, &deviation.used)))
        || (old.method != new.method && !old.samples.is_empty())
        || old.samples.iter().any(has_left)
}
