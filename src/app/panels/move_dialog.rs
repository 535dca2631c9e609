//! Moves the selected samples to another oil or replicate, or renames one.

use std::collections::HashSet;

use eframe::egui::Context;

use crate::app::context::PanelContext;
use crate::app::widgets::{self, Lines};
use crate::model::{SampleId, counted};
use crate::store::Edit;

pub struct MoveDialog {
    ids: HashSet<SampleId>,
    oil: String,
    /// It is `None` while the samples are of several replicates, and each keeps its own.
    replicate: Option<String>,
}

impl MoveDialog {
    pub fn new(cx: &PanelContext) -> Self {
        let (ids, details) = (
            cx.session.chosen_samples(),
            cx.workspace.current().map(|sample| sample.details.clone()).unwrap_or_default(),
        );
        let is_one = cx
            .workspace
            .samples()
            .iter()
            .all(|sample| !ids.contains(&sample.id) || sample.details.replicate == details.replicate);
        Self { ids, oil: details.group, replicate: is_one.then_some(details.replicate) }
    }

    /// Shows the dialog, and returns whether it stays open.
    pub fn show(&mut self, cx: &PanelContext, ctx: &Context) -> bool {
        let (answer, is_dismissed) = widgets::modal(ctx, "Move to an oil or replicate", |ui| {
            ui.label(format!(
                "{} selected. A new name makes a new oil or replicate.",
                counted(self.ids.len(), "sample")
            ));
            widgets::row(
                ui,
                |ui| ui.label("Oil"),
                |ui| widgets::text_box(ui, "Name of the oil", &mut self.oil, Lines::One, 340.0),
            );
            let mut name = self.replicate.clone().unwrap_or_default();
            let help = if self.replicate.is_some() {
                "With no name, each sample is a replicate by itself."
            } else {
                "With no name, each stays in the replicate that it is in."
            };
            if widgets::row(
                ui,
                |ui| ui.label("Replicate"),
                |ui| widgets::text_box(ui, "Name of the replicate", &mut name, Lines::One, 340.0),
            )
            .changed()
            {
                self.replicate = Some(name);
            }
            ui.weak(help);
            widgets::choices(ui, [("Move", true), ("Cancel", false)])
        });
        if answer == Some(true) {
            cx.send(Edit::Move(self.ids.clone(), self.oil.clone(), self.replicate.clone()));
        }
        answer.is_none() && !is_dismissed
    }
}
