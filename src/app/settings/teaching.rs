//! Learning from corrections: what it would change, and whether to apply it.

use eframe::egui::{Button, RichText, Ui};

use super::Review;
use crate::analysis::LEAST_CORRECTIONS;
use crate::app::commands::Command;
use crate::app::{App, theme, widgets};
use crate::model::{counted, grouped};
use crate::study::Proposal;

impl App {
    pub(super) fn teaching_section(&mut self, ui: &mut Ui) {
        widgets::section_title(ui, "Teach");
        if self.settings.review == Some(Review::Lesson) {
            return self.lesson_preview(ui);
        }
        ui.weak(match &self.workspace.recipe().lesson {
            Some(lesson) => format!(
                "The scores follow a lesson from {}. It is part of the recipe.",
                counted(lesson.corrections, "correction")
            ),
            None => format!(
                "Erase false bubbles and add missed ones: at least {LEAST_CORRECTIONS}, better 20. \
                 A lesson then mends their like in every sample."
            ),
        });
        let corrections = self.workspace.samples().iter().map(|sample| sample.corrections.count()).sum();
        ui.label(format!("{} so far, in all samples", counted(corrections, "correction")));
        ui.horizontal(|ui| {
            self.plain_button(ui, Command::Learn);
            if self.workspace.recipe().lesson.is_some() {
                self.offer(ui, Command::ForgetLesson, Button::new("Forget"));
            }
        });
    }

    fn lesson_preview(&mut self, ui: &mut Ui) {
        let proposal = self.derive(|app| &mut app.settings.proposal, self.workspace.study().clone(), Proposal::new);
        match proposal.as_deref() {
            None => {
                ui.weak("Learning…");
            }
            Some(Err(why)) => {
                let text = format!("Nothing was learned: {why}. {}.", why.remedy());
                ui.label(RichText::new(text).color(theme::palette(ui).warning));
            }
            Some(Ok(proposal)) => self.effects(ui, proposal),
        }
        let lesson = proposal.as_deref().and_then(|proposal| Some(proposal.as_ref().ok()?.lesson.clone()));
        let is_fresh = self.settings.proposal.is_of(self.workspace.study());
        ui.horizontal(|ui| {
            if lesson.is_some() && ui.add_enabled(is_fresh, widgets::primary_button(ui, None, "Apply")).clicked() {
                self.workspace.edit_recipe("the lesson", |recipe| recipe.lesson = lesson);
                self.settings.review = None;
            }
            if ui.button("Cancel").clicked() {
                self.settings.review = None;
            }
        });
    }

    fn effects(&mut self, ui: &mut Ui, proposal: &Proposal) {
        let corrections = counted(proposal.lesson.corrections, "correction");
        ui.weak(format!("Learned from {corrections}. The picture shows what would change; look at other samples too."));
        let own =
            self.workspace.current_measurement().and_then(|shown| proposal.effect(&shown.sample.path, shown.frame));
        let own = own.map(|effect| [effect.added.len(), effect.dropped.len()]);
        let cells = |counts: Option<[usize; 2]>| counts.map_or(["–"; 2].map(String::from), |both| both.map(grouped));
        widgets::own_and_all(
            ui,
            [
                ("Would add", "Left out now, and counted with the lesson."),
                ("Would drop", "Counted now, and left out with the lesson."),
            ],
            cells(own),
            cells(Some(proposal.totals())),
        );
        let remark = "Your own corrections stay, and are not in these numbers. \
                      A lesson can add only what is among the left-out candidates (L).";
        ui.label(RichText::new(remark).small().weak());
    }
}
