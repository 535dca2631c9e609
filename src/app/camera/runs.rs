//! Choosing a run, starting it, and following it.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Button, Label, RichText, Ui, vec2};
use lucide_icons::Icon;

use super::pictures;
use crate::app::action::{Action, ViewAction};
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::dialogs::Purpose;
use crate::app::notices::Notice;
use crate::app::session::{CameraAction, OpenCamera, Shown};
use crate::app::theme;
use crate::app::widgets::{self, FIELD_WIDTH, Field, Lines, number_in, optional, plain_number, whole_number_in};
use crate::model::{POSITIVE, Precision, RunPlan, Statistic, duration, parse_duration};
use crate::pipeline::{RunStatus, SampleResult};
use crate::report::{self, Wording};
use crate::source;
use crate::store::Sample;

const BUTTON_HEIGHT: f32 = 30.0;
const PERCENT_WIDTH: f32 = 40.0;
/// The free space is asked for again after so many seconds.
const SPACE_SECONDS: f64 = 5.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Precision,
    Snapshot,
    Pictures,
    Duration,
    AirRelease,
}

pub struct RunPanel {
    kind: Kind,
    precision: Precision,
    pictures: usize,
    /// The seconds of a timed run, and the most of one that waits for a precision or for the air to leave.
    seconds: f64,
    most_seconds: Option<f64>,
    interval: f64,
    keeps_frames: bool,
    /// The method's run, which is taken over once, so that the user can depart from it.
    adopted: Option<RunPlan>,
    pub free_space: Option<(PathBuf, Option<u64>)>,
    space_asked: Option<f64>,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Precision, Self::Snapshot, Self::Pictures, Self::Duration, Self::AirRelease];

    fn name(self) -> &'static str {
        match self {
            Self::Precision => "Until it is precise",
            Self::Snapshot => "Snapshot",
            Self::Pictures => "Pictures at an interval",
            Self::Duration => "For a time",
            Self::AirRelease => "Air release",
        }
    }
}

impl Default for RunPanel {
    fn default() -> Self {
        Self {
            kind: Kind::Precision,
            precision: Precision { statistic: Statistic::D32, share: 0.03 },
            pictures: 12,
            seconds: 10.0,
            most_seconds: Some(600.0),
            interval: 1.0,
            keeps_frames: true,
            adopted: None,
            free_space: None,
            space_asked: None,
        }
    }
}

impl RunPanel {
    pub(super) fn is_air_release(&self) -> bool {
        self.kind == Kind::AirRelease
    }

    fn plan(&self) -> RunPlan {
        let (plan, interval) =
            (RunPlan { discards_frames: !self.keeps_frames, ..RunPlan::default() }, Some(self.interval));
        match self.kind {
            Kind::Precision => RunPlan { precision: Some(self.precision), duration: self.most_seconds, ..plan },
            Kind::Snapshot => RunPlan { pictures: Some(1), ..plan },
            Kind::Pictures => RunPlan { pictures: Some(self.pictures), interval, ..plan },
            Kind::Duration => RunPlan { duration: Some(self.seconds), ..plan },
            Kind::AirRelease => RunPlan { duration: self.most_seconds, interval, ..plan },
        }
    }

    fn adopt(&mut self, plan: RunPlan) {
        self.kind = match plan {
            RunPlan { precision: Some(_), .. } => Kind::Precision,
            RunPlan { pictures: Some(1), .. } => Kind::Snapshot,
            RunPlan { pictures: Some(_), .. } => Kind::Pictures,
            RunPlan { interval: Some(_), .. } => Kind::AirRelease,
            _ => Kind::Duration,
        };
        self.precision = plan.precision.unwrap_or(self.precision);
        self.pictures = plan.pictures.unwrap_or(self.pictures);
        self.interval = plan.interval.unwrap_or(self.interval);
        self.keeps_frames = !plan.discards_frames;
        match self.kind {
            Kind::Duration => self.seconds = plan.duration.unwrap_or(self.seconds),
            _ => self.most_seconds = plan.duration,
        }
    }

    pub(super) fn show(&mut self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera) {
        let of_method = cx.workspace.study().method.as_ref().and_then(|method| method.run);
        if let Some(plan) = of_method.filter(|_| self.adopted != of_method && camera.plan.is_none()) {
            self.adopt(plan);
            self.adopted = of_method;
        }
        if camera.plan.is_some() {
            self.controls(cx, ui, camera);
        } else {
            method(cx, ui, camera);
            self.goals(ui);
            names(cx, ui, camera);
            self.start_button(cx, ui, camera);
        }
        if let Some(run) = &camera.status.run {
            self.progress(cx, ui, camera, run);
        }
        ui.separator();
        if let Some(shown) = camera.shown() {
            ui.add_enabled_ui(camera.plan.is_none(), |ui| self.storage(cx, ui, shown));
        }
    }

    fn goals(&mut self, ui: &mut Ui) {
        widgets::property(ui, "Run", "Each run becomes a sample of the study.", |ui| {
            widgets::drop_down(ui, "Choice of run", &mut self.kind, Kind::ALL, Kind::name);
        });
        match self.kind {
            Kind::Precision => self.precision_goal(ui),
            Kind::Pictures => {
                let field = Field {
                    name: "Number of pictures",
                    shown: self.pictures.to_string(),
                    hint: "",
                    width: FIELD_WIDTH,
                };
                let typed = widgets::property(ui, "Pictures", "The run ends after so many.", |ui| {
                    field.show(ui, whole_number_in(1..=10_000_000))
                });
                self.pictures = typed.unwrap_or(self.pictures);
            }
            Kind::Duration => self.seconds = time_field(ui, "Duration", Some(self.seconds), "").unwrap_or(self.seconds),
            Kind::Snapshot | Kind::AirRelease => {}
        }
        if matches!(self.kind, Kind::Pictures | Kind::AirRelease) {
            self.interval = time_field(ui, "Interval", Some(self.interval), "").unwrap_or(self.interval);
        }
        if matches!(self.kind, Kind::Precision | Kind::AirRelease) {
            self.most_seconds = time_field(ui, "At most", self.most_seconds, "until it is stopped");
        }
    }

    fn precision_goal(&mut self, ui: &mut Ui) {
        const HELP: &str =
            "The run ends once the 95% interval is this narrow. A bubble that stays in view counts once.";
        let Precision { statistic, share } = &mut self.precision;
        widgets::property(ui, "Precision", HELP, |ui| {
            ui.weak("%");
            let field = Field {
                name: "Precision in percent",
                shown: plain_number(100.0 * *share, 0),
                hint: "",
                width: PERCENT_WIDTH,
            };
            if let Some(percent) = field.show(ui, |text| number_in(0.01..=50.0)(text.trim().trim_end_matches('%'))) {
                *share = percent / 100.0;
            }
            ui.weak("±");
            widgets::switch(ui, statistic, &[(Statistic::D32, "D[3,2]"), (Statistic::GasFraction, "Gas")]);
        });
    }

    fn start_button(&self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera) {
        let button = widgets::primary_button(ui, Some(Icon::Play), "Measure")
            .min_size(vec2(ui.available_width(), BUTTON_HEIGHT));
        if !ui.add_enabled(pictures::is_ready(camera), button).accessible_name("Start measuring").clicked() {
            return;
        }
        let has_scale =
            camera.analysis.as_ref().is_some_and(|analysis| analysis.as_ref().is_ok_and(|one| one.scale.is_some()));
        if self.kind == Kind::Snapshot {
            let sample = camera.setup.sample.clone();
            pictures::save(cx, camera, "snapshot", move |path| {
                CameraAction::AddSnapshot(Box::new(Sample { path, ..sample })).into()
            });
        } else if self.plan().needs_gas() && !(has_scale && cx.workspace.recipe().depth.is_some()) {
            cx.send(Notice::hint("The gas needs a scale and the cell's depth. Give them under Camera setup."));
        } else {
            cx.send(CameraAction::Start(self.plan(), pictures::folder(cx)));
        }
    }

    fn controls(&self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera) {
        let size = vec2(ui.available_width(), BUTTON_HEIGHT);
        if self.is_air_release() {
            let button = widgets::primary_button(ui, Some(Icon::Timer), "Time zero").min_size(size);
            let response = ui.add_enabled(camera.status.run.is_some(), button).accessible_name("Time zero");
            if response.on_hover_text("Press it when the aeration stops.").clicked() {
                cx.send(CameraAction::MarkTimeZero);
            }
        }
        if ui
            .add(Button::new((theme::icon(Icon::Square), "Stop, and keep it")).min_size(size))
            .accessible_name("Stop, and keep it")
            .clicked()
        {
            cx.send(CameraAction::Stop);
        }
    }

    /// Says how far the run has come. Once it has ended, this is its sample's result.
    fn progress(&self, cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera, run: &RunStatus) {
        if camera.plan.is_none() {
            return outcome(cx, ui);
        }
        line(
            ui,
            RichText::new(format!("{}: {}", duration(run.seconds.round()), run.capture.describe_frames(run.frames))),
        );
        if camera.status.is_learning {
            line(ui, RichText::new("Learning the rig…").weak());
        }
        let Some(result) = &run.result else { return };
        if let Some(precision) = camera.last_plan.precision {
            line(ui, RichText::new(format!("So far, {}.", precision.describe_progress(result.best_summary()))));
            if result.best_summary().design_effect() > 0.5 * run.frames as f64 && run.has_rig {
                line(
                    ui,
                    RichText::new("The same bubbles stay in view, so more frames add little.")
                        .color(theme::palette(ui).warning),
                );
            }
        }
        if self.is_air_release() {
            let zero = run.time_zero.map_or("Time zero is the first frame, until you press it.".into(), |zero| {
                format!("Time zero is at {}.", duration(zero))
            });
            line(ui, RichText::new(zero).weak());
            if run.time_zero.is_none_or(|zero| zero == result.first_frame.sample.clip.time_zero) {
                release_lines(ui, result);
            }
        }
    }

    fn storage(&mut self, cx: &PanelContext, ui: &mut Ui, shown: &Shown) {
        let (folder, now) = (pictures::folder(cx), ui.input(|input| input.time));
        if self.space_asked.is_none_or(|asked| now - asked > SPACE_SECONDS) {
            self.space_asked = Some(now);
            let folder = folder.clone();
            cx.send(Action::read("Asking for the free space", move || {
                Ok(vec![ViewAction::ShowFreeSpace(folder.clone(), source::free_space(&folder)).into()])
            }));
        }
        ui.checkbox(&mut self.keeps_frames, "Keep every frame that is measured")
            .on_hover_text("Without its frames, a run can be neither corrected nor verified.");
        let free = self.free_space.as_ref().filter(|(own, _)| *own == folder).and_then(|(_, bytes)| *bytes);
        let (text, fits) = report::run_space(&self.plan(), &shown.frame, free);
        let palette = theme::palette(ui);
        line(ui, RichText::new(text + ".").small().color(if fits { palette.weak_text } else { palette.warning }));
        let name = widgets::shortened(ui, &folder.to_string_lossy(), ui.available_width() - 50.0);
        let button = Button::new((theme::icon(Icon::FolderOpen), widgets::visual(&name))).truncate();
        cx.offer(ui, Command::Choose(Purpose::RunFolder), button).on_hover_text(folder.display().to_string());
    }
}

/// Names the method, and where the next run would depart from it.
fn method(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera) {
    let study = cx.workspace.study();
    let Some(method) = &study.method else { return };
    line(ui, RichText::new(widgets::visual(&format!("By {}", method.title()))).weak());
    let next = Sample {
        info: camera.status.shown.as_ref().map(|shown| shown.frame.info.clone()),
        ..camera.setup.sample.clone()
    };
    for deviation in study.with_samples([Arc::new(next)]).deviations() {
        let text = widgets::visual(&format!("Deviation. {}", deviation.describe()));
        line(ui, RichText::new(text).small().color(theme::palette(ui).warning));
    }
}

fn line(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).wrap());
}

fn time_field(ui: &mut Ui, name: &str, seconds: Option<f64>, hint: &str) -> Option<f64> {
    let read = |text: &str| {
        Some(parse_duration(text)?).filter(|seconds| POSITIVE.contains(seconds)).ok_or("Type a time above 0".to_owned())
    };
    let field = Field {
        name: &format!("{name}, to type"),
        shown: seconds.map(duration).unwrap_or_default(),
        hint,
        width: FIELD_WIDTH,
    };
    widgets::property(ui, name, "Such as 30 s or 10 min.", |ui| field.show(ui, optional(read))).unwrap_or(seconds)
}

fn names(cx: &PanelContext, ui: &mut Ui, camera: &OpenCamera) {
    let mut next_run = camera.next_run.clone();
    for (name, text) in [("Oil", &mut next_run.oil), ("Replicate", &mut next_run.replicate)] {
        widgets::property(ui, name, "For a verdict over several runs. It may stay empty.", |ui| {
            widgets::text_box(ui, &format!("{name} of the next run"), text, Lines::One, FIELD_WIDTH)
        });
    }
    if next_run != camera.next_run {
        cx.send(CameraAction::SetNextRun(Box::new(next_run)));
    }
}

fn release_lines(ui: &mut Ui, result: &SampleResult) {
    for report::Line { name, value, .. } in result.release.iter().flat_map(report::release_lines) {
        if ["Halving time", "Level", "Optical time"].contains(&&*name) {
            widgets::row(ui, |ui| ui.weak(&*name), |ui| ui.add(Label::new(value).truncate()));
        }
    }
}

/// Shows the result of the run that has just ended, which is the current sample until the user goes to another.
fn outcome(cx: &PanelContext, ui: &mut Ui) {
    let Some(result) = cx.session.clip_summary().map(|clip| &clip.result) else { return };
    let (sample, summary) = (&result.first_frame.sample, result.best_summary());
    let Some(capture) = sample.capture() else { return };
    ui.add_space(4.0);
    widgets::section_title(ui, &widgets::visual(&widgets::shortened(ui, &sample.name(), ui.available_width())));
    let wording = Wording::new(summary, cx.workspace.recipe().display.unit);
    // The mean over an air release describes no moment of it.
    if capture.plan.is_air_release() {
        release_lines(ui, result);
    } else {
        let gas = wording.gas_fraction().map(|gas| format!(", gas {gas}")).unwrap_or_default();
        line(ui, RichText::new(format!("{}{gas}", wording.headline().unwrap_or("No bubbles".into()))).strong());
    }
    let palette = theme::palette(ui);
    if let Some(precision) = capture.plan.precision {
        let (verdict, colour) = if precision.is_met_by(summary) {
            ("Precise enough", palette.success)
        } else {
            ("Not precise enough", palette.warning)
        };
        line(ui, RichText::new(format!("{verdict}: {}.", precision.describe_progress(summary))).color(colour));
    }
    line(ui, RichText::new(capture.describe_frames(result.first_frame.info.timeline.frames)).weak());
}
