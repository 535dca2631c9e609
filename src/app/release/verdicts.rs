//! Each oil's verdict, with its figures and its replicates.

use eframe::egui::{Button, Grid, RichText, ScrollArea, Ui, vec2};

use super::{ReleaseTab, caution, explanation, facts};
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::{theme, widgets};
use crate::model::counted;
use crate::report::OilPage;

/// More would only slow the window. The report has them all.
const MAX_OILS: usize = 50;
const MAX_FAILURES: usize = 3;

pub(super) fn show(cx: &PanelContext, ui: &mut Ui) {
    if cx.workspace.samples().is_empty() {
        return explanation(ui, "Open a folder that holds a folder for each oil, and in those one for each replicate.");
    }
    let Some(assessment) = cx.session.assessment().filter(|_| cx.workspace.waiting() == 0) else {
        let waiting = counted(cx.workspace.waiting(), "sample");
        if cx.background.is_paused() {
            explanation(ui, &format!("Counting was cancelled, with {waiting} left."));
            cx.plain_button(ui, Command::AnalyseAll);
        } else {
            explanation(ui, &format!("Counting… {waiting} to go."));
        }
        return;
    };
    if cx.workspace.unfinished().next().is_some() {
        cx.plain_button(ui, Command::AnalyseAll);
    }
    let way_out = match cx.workspace.recipe().photos {
        Some(photos) => format!(
            "Or remove it from the list, and open a new photo from the same folder: a replicate needs {photos}."
        ),
        None => "To judge without it, right-click it in the list and remove it.".into(),
    };
    for oil in assessment.oils.iter().take(MAX_OILS) {
        ui.push_id(&oil.name, |ui| {
            theme::card(ui).shadow(Default::default()).show(ui, |ui| {
                ui.set_width(ui.available_width());
                let mut page = OilPage::new(assessment, oil);
                let failures = oil.samples.iter().filter_map(|sample| cx.workspace.failure(sample));
                let failures: Vec<_> = failures.take(MAX_FAILURES).collect();
                page.remarks.extend(failures.iter().map(|problem| format!("{problem} {way_out}")));
                oil_card(cx, ui, page, !failures.is_empty());
            });
        });
    }
    if assessment.oils.len() > MAX_OILS {
        explanation(ui, &format!("The report has {} more.", counted(assessment.oils.len() - MAX_OILS, "oil")));
    }
    if assessment.loose > 0 {
        caution(
            ui,
            &format!(
                "{} in no oil, and in no verdict. Move or remove them in the list.",
                counted(assessment.loose, "sample")
            ),
        );
    }
    let next = Command::Release(ReleaseTab::Report);
    cx.offer(ui, next, Button::new(next.spec().name));
}

fn oil_card(cx: &PanelContext, ui: &mut Ui, page: OilPage, has_failures: bool) {
    let palette = theme::palette(ui);
    let verdict = match page.verdict {
        Some(verdict) => RichText::new(&page.verdict_text).size(16.0).color(palette.of_verdict(verdict)),
        None => RichText::new("No limits yet").weak(),
    };
    let name = widgets::visual(&widgets::shortened(ui, &page.name, ui.available_width() / 3.0));
    widgets::row(ui, |ui| ui.heading(RichText::new(name).strong()), |ui| ui.label(verdict));
    ui.spacing_mut().interact_size.y = 16.0;
    Grid::new("figures").spacing([20.0, 2.0]).show(ui, |ui| {
        for [name, value, interval] in &page.key_figures {
            ui.weak(name);
            ui.label(RichText::new(value).strong().size(14.0));
            ui.weak(interval);
            ui.end_row();
        }
    });
    if let Some(note) = page.interval_note {
        ui.weak(note);
    }
    for ([limit, value, _, words], verdict) in &page.limits {
        let line = if value == "–" { format!("{limit}: {words}") } else { format!("{limit}: {value}. {words}") };
        ui.colored_label(palette.of_verdict(*verdict), line);
    }
    for remark in &page.remarks {
        caution(ui, remark);
    }
    if has_failures {
        cx.offer(ui, Command::TryAgain, Button::new("Read the file again").min_size(vec2(0.0, 24.0)))
            .accessible_name(format!("Read the files of {} again", page.name));
    }
    ui.collapsing(format!("Replicates and method of {}", widgets::visual(&page.name)), |ui| {
        facts(ui, page.facts);
        ScrollArea::horizontal().show(ui, |ui| {
            Grid::new("replicates").striped(true).spacing([14.0, 2.0]).show(ui, |ui| {
                for row in &page.replicates {
                    for cell in row {
                        ui.label(widgets::visual(cell));
                    }
                    ui.end_row();
                }
            });
        });
    });
}
