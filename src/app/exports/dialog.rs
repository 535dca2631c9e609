//! The one dialog for every export.

use std::path::PathBuf;

use eframe::egui::{Button, Checkbox, Context, Key, RichText, ScrollArea, Ui};

use super::{Choices, PreparedExport, default_folder, default_name, exported_study, prepare, start_export};
use crate::app::action::Action;
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::dialogs::{Purpose, typed_path};
use crate::app::preferences::Preferences;
use crate::app::theme;
use crate::app::widgets::{self, Lines};
use crate::export::Dialect;
use crate::model::{counted, grouped};
use crate::pipeline::Task;
use crate::store::{self, Study};
use crate::workflow::Output;

const WIDTH: f32 = 620.0;
/// The height of the title, the folder, the name and the buttons together.
const FIXED_HEIGHT: f32 = 290.0;

type Offer = (Output, &'static str, &'static str);

const DOCUMENTS: [Offer; 3] = [
    (Output::Pdf, "Report (PDF)", "Pictures, plots, statistics, verdicts and the method, ready to hand over."),
    (Output::Xlsx, "Workbook (XLSX)", "Every table and the settings, for Excel or LibreOffice."),
    (Output::Json, "Everything (JSON)", "For other programs. File, Verify can check it later."),
];
const OTHER_TOOLS: [Offer; 2] = [
    (Output::Rois, "ImageJ ROI set", "An outline for each bubble, for the ROI Manager."),
    (Output::Labels, "Label image (TIFF)", "Each pixel holds its bubble's number."),
];
const TABLES: [Offer; 7] = [
    (Output::Oils, "Oils (CSV)", "A row for each statistic of each oil, with its verdict."),
    (Output::Summary, "Statistics (CSV)", "A row for each sample."),
    (Output::Bubbles, "Bubbles (CSV)", "A row for each bubble."),
    (Output::Solids, "Solids (CSV)", "A row for each solid and each fibre."),
    (Output::Comparison, "Comparison (CSV)", "A row for each group of replicates. It needs two samples or more."),
    (Output::Frames, "Frames (CSV)", "A row for each frame of a clip."),
    (Output::Tracks, "Tracks (CSV)", "A row for each track. It needs a clip whose bubbles are tracked."),
];
const PICTURES: [Offer; 5] = [
    (Output::Png, "Annotated (PNG)", "Each picture with its outlines. Of a clip, the frame on show."),
    (Output::Jpeg, "Annotated (JPEG)", "The same in a smaller file."),
    (Output::Svg, "Annotated (SVG)", "The same with outlines and text that can be edited."),
    (Output::Mp4, "Annotated video (MP4)", "Each clip with its outlines and trails."),
    (Output::Plots, "Plots (PNG and SVG)", "The distributions, a clip's curves, and the comparison."),
];

pub struct ExportDialog {
    choices: Choices,
    pub folder: String,
    name: String,
    stage: Stage,
}

enum Stage {
    Choosing,
    Looking(Task<(PreparedExport, Vec<PathBuf>)>),
    WouldReplace(Box<PreparedExport>, Vec<PathBuf>),
}

impl ExportDialog {
    pub fn new(cx: &PanelContext) -> Self {
        let choices = cx.preferences.export.clone();
        let folder = choices.folder.clone().unwrap_or_else(|| default_folder(cx)).to_string_lossy().into_owned();
        Self { name: default_name(cx, &choices), choices, folder, stage: Stage::Choosing }
    }

    /// Shows the dialog, and returns whether it stays open.
    pub fn show(&mut self, cx: &PanelContext, ctx: &Context) -> bool {
        if let Stage::Looking(task) = &self.stage
            && let Some(outcome) = task.outcome()
        {
            self.stage = match outcome {
                Ok((export, existing)) if existing.is_empty() => {
                    start_export(cx, || export);
                    return false;
                }
                Ok((export, existing)) => Stage::WouldReplace(Box::new(export), existing),
                Err(_) => Stage::Choosing,
            };
        }
        let (stays, is_dismissed) = widgets::wide_modal(ctx, "Export results", WIDTH, |ui| match &self.stage {
            Stage::WouldReplace(..) => self.ask_to_replace(cx, ui),
            _ => self.choose(cx, ui),
        });
        stays && !is_dismissed
    }

    /// Shows the choices of samples, formats and destination. Returns whether the dialog stays open.
    fn choose(&mut self, cx: &PanelContext, ui: &mut Ui) -> bool {
        let before = self.choices.clone();
        if cx.workspace.samples().len() > 1 {
            let all = match cx.workspace.study().measured_samples().len() {
                0 | 1 => "The whole study".to_owned(),
                count => format!("All {} samples", grouped(count)),
            };
            ui.horizontal(|ui| {
                widgets::switch(ui, &mut self.choices.is_of_all, &[(true, &all), (false, "This sample")])
            });
        }
        if before.is_of_all != self.choices.is_of_all && self.name == default_name(cx, &before) {
            self.name = default_name(cx, &self.choices);
        }
        let study = exported_study(cx, &self.choices);
        ScrollArea::vertical()
            .max_height(ui.ctx().content_rect().height() - FIXED_HEIGHT)
            .show(ui, |ui| formats(ui, &mut self.choices, &study));
        ui.separator();
        self.destination(cx, ui);

        let objection = objection(cx, self, &study);
        let is_entered =
            ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
        let remark = |ui: &mut Ui| match objection {
            Some(objection) => ui.colored_label(theme::palette(ui).warning, objection),
            None => ui.weak(reminders(cx, &study)),
        };
        match widgets::row(ui, remark, |ui| widgets::answers(ui, [("Export", true), ("Cancel", false)]))
            .or(is_entered.then_some(true))
        {
            Some(true) if objection.is_none() && matches!(self.stage, Stage::Choosing) => {
                self.look_before_exporting(cx)
            }
            Some(false) => return false,
            _ => {}
        }
        true
    }

    fn destination(&mut self, cx: &PanelContext, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 6.0;
        widgets::property(ui, "Folder", "It is created if it does not exist.", |ui| {
            cx.offer(ui, Command::Choose(Purpose::ExportFolder), Button::new("Choose…").min_size([76.0, 0.0].into()));
            widgets::text_box(ui, "Export folder", &mut self.folder, Lines::One, WIDTH - 150.0);
        });
        widgets::property(
            ui,
            "Name",
            "The file name of the report and the tables. Pictures take their samples' names.",
            |ui| {
                ui.add_space(84.0);
                widgets::text_box(ui, "Export name", &mut self.name, Lines::One, WIDTH - 150.0);
            },
        );
        ui.add_space(4.0);
    }

    fn look_before_exporting(&mut self, cx: &PanelContext) {
        let folder = store::absolute(&typed_path(&self.folder));
        let choices =
            Choices { folder: (folder != default_folder(cx)).then(|| folder.clone()), ..self.choices.clone() };
        let export = prepare(cx, &choices, &folder, self.name.trim());
        cx.send(Action::SetPreferences(Box::new(Preferences { export: choices.clone(), ..cx.preferences.clone() })));
        cx.change_preferences(|preferences| preferences.export = choices);
        self.stage = Stage::Looking(Task::spawn("Looking for earlier exports", &cx.services.wake, |_| {
            let existing = export.plan.existing_files(&export.study);
            Ok((export, existing))
        }));
    }

    fn ask_to_replace(&mut self, cx: &PanelContext, ui: &mut Ui) -> bool {
        let Stage::WouldReplace(_, existing) = &self.stage else { return true };
        let others = if existing.len() > 1 {
            format!(", with {}", counted(existing.len() - 1, "other file"))
        } else {
            String::new()
        };
        ui.label(widgets::visual(&format!("{} already exists{others}.", existing[0].display())));
        let Some(answer) = widgets::choices(
            ui,
            [("Replace", Some(true)), ("Keep both, in a new folder", Some(false)), ("Back", None)],
        ) else {
            return true;
        };
        if let (Stage::WouldReplace(order, _), Some(replaces)) =
            (std::mem::replace(&mut self.stage, Stage::Choosing), answer)
        {
            start_export(cx, move || if replaces { *order } else { order.in_new_folder() });
        }
        answer.is_none()
    }
}

fn reminders(cx: &PanelContext, study: &Study) -> String {
    let readable = study.samples.iter().filter(|sample| cx.workspace.failure(sample).is_none());
    let frames: usize = readable.map(|sample| sample.progress()).map(|[done, all]| all - done).sum();
    let noun = if study.samples.iter().any(|sample| sample.is_clip()) { "frame" } else { "picture" };
    let work = (frames > 0).then(|| format!("{} will be analysed first.", counted(frames, noun)));
    work.into_iter().chain(missing_operator(study)).collect::<Vec<_>>().join("\n")
}

fn formats(ui: &mut Ui, choices: &mut Choices, study: &Study) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let Choices { outputs, dialect, annotation, .. } = choices;
    let mut offer = |ui: &mut Ui, title, offers: &[Offer]| {
        widgets::section_title(ui, title);
        for &(output, name, help) in offers {
            let mut is_on = outputs.contains(&output) && output.applies_to(study);
            if ui
                .add_enabled(output.applies_to(study), Checkbox::new(&mut is_on, name))
                .on_hover_text(help)
                .on_disabled_hover_text(help)
                .changed()
            {
                *outputs = &*outputs ^ &[output].into();
            }
        }
        ui.add_space(8.0);
    };
    ui.columns_const(|[documents, tables, pictures]| {
        offer(documents, "Documents", &DOCUMENTS);
        offer(documents, "For other tools", &OTHER_TOOLS);
        offer(tables, "Tables", &TABLES);
        tables.label(RichText::new("Separator").weak());
        tables.radio_value(dialect, Dialect::Comma, "Commas: 1.5,2.5");
        tables
            .radio_value(dialect, Dialect::Semicolon, "Semicolons: 1,5;2,5")
            .on_hover_text("For an Excel that writes decimal commas.");
        offer(pictures, "Pictures", &PICTURES);
        pictures.label(RichText::new("Annotate with").weak());
        pictures.checkbox(&mut annotation.has_legend, "Legend");
        pictures.checkbox(&mut annotation.has_scale_bar, "Scale bar");
        pictures
            .checkbox(&mut annotation.has_numbers, "Numbers")
            .on_hover_text("Each bubble's, as in the tables. Also in the report.");
    });
}

fn missing_operator(study: &Study) -> Option<String> {
    // A sign-off names who measured.
    if study.audit.sign_offs().next().is_some() {
        return None;
    }
    let samples = study.measured_samples();
    match samples.iter().filter(|sample| sample.details.operator.is_empty()).count() {
        0 => None,
        all if all == samples.len() => Some("The report names no operator. Add one under Details.".into()),
        some => Some(format!("No operator for {}. Under Details, apply yours to all.", counted(some, "sample"))),
    }
}

fn objection(cx: &PanelContext, dialog: &ExportDialog, study: &Study) -> Option<&'static str> {
    if cx.session.has_unsaved_sign_off() {
        // A signed report can be verified only by its study.
        Some("The sign-off is not saved. Cancel, and save the study first.")
    } else if !dialog.choices.outputs.iter().any(|&output| output.applies_to(study)) {
        Some("Tick at least one format.")
    } else if dialog.folder.trim().is_empty() || dialog.name.trim().is_empty() {
        Some("Give a folder and a name.")
    } else {
        dialog
            .name
            .contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|'])
            .then_some("A name cannot hold / \\ : * ? \" < > or |.")
    }
}
