//! Sets the scale from a line drawn over a ruler, in the sample or in another photo.

use eframe::egui::{Key, Pos2, TextEdit, Ui};

use super::{Gesture, Tool, Tools};
use crate::app::canvas::Surface;
use crate::app::context::PanelContext;
use crate::app::session::{ScaleAction, SessionAction};
use crate::app::{theme, widgets};
use crate::model::{Length, Px, Scale, Unit, significant};
use crate::report::Mark;

#[derive(Default)]
pub(super) struct Ruler {
    line: Option<[[f32; 2]; 2]>,
    typed: String,
    is_for_one_sample: bool,
    /// Whether the ruler's photo shows oil too.
    is_sample_too: bool,
    wants_focus: bool,
}

impl Tools {
    pub(super) fn ruler_tool(&mut self, surface: &Surface) {
        let Tools { ruler, gesture, .. } = self;
        if let Some(from) = surface.drag_started_at() {
            let end = ruler.line.and_then(|line| surface.handle_at(&line, from));
            ruler.line = ruler.line.filter(|_| end.is_some()).or(Some([from.into(); 2]));
            *gesture = Some(Gesture::MoveHandle(end.unwrap_or(1)));
        }
        let Some(line) = &mut ruler.line else { return };
        if let (&mut Some(Gesture::MoveHandle(end)), Some(spot)) = (gesture, surface.spot()) {
            line[end] = spot.into();
            ruler.wants_focus = !surface.is_dragging();
        }
        surface.path(line, false, theme::pixel(Mark::Cut.rgb()));
        // Bars across the ends, which unlike dots leave the ruler's marks in sight.
        let across = surface.slack() * (Pos2::from(line[1]) - Pos2::from(line[0])).normalized().rot90();
        for end in line.map(Pos2::from) {
            surface.path(&[(end - across).into(), (end + across).into()], false, theme::pixel(Mark::Cut.rgb()));
        }
    }

    /// Adds the ruler tool's options, and returns a hint on what to do next.
    pub fn ruler_options(&mut self, cx: &PanelContext, ui: &mut Ui) -> &'static str {
        let Some(sample) = cx.workspace.current() else { return "" };
        let other_photo = cx.session.tool.ruler_photo.as_ref();
        let size = other_photo.map(|(_, picture)| picture.frame().size()).or(sample.frame_size());
        let ruler = &mut self.ruler;
        let photo = other_photo.map_or(&sample.path, |(path, _)| path);
        let among_others = cx.workspace.study().sample_at(photo).filter(|_| cx.workspace.samples().len() > 1);
        let Some(px) = ruler.line.map(|[a, b]| f64::from(Pos2::from(a).distance(b.into()))) else {
            if ui.button("Cancel").clicked() {
                cx.send(SessionAction::TakeUpTool(Tool::Pick));
            }
            return "Drag a line along a known length. Scroll to zoom.";
        };
        ui.label(format!("{px:.1} px are"));
        let field = ui
            .add(TextEdit::singleline(&mut ruler.typed).hint_text("length").desired_width(70.0))
            .accessible_name("Known length");
        if std::mem::take(&mut ruler.wants_focus) {
            field.request_focus();
        }
        if !ruler.typed.trim_end().ends_with(char::is_alphabetic) {
            ui.label("mm");
        }
        let name = photo.file_name().unwrap_or_default().to_string_lossy();
        let length = Length::parse(&ruler.typed, Unit::Mm).ok();
        let scale = length.zip(size).and_then(|(length, size)| Scale::from_ruler(Px(px), length, &name, size));
        let mut is_for_all = !ruler.is_for_one_sample;
        ui.checkbox(&mut is_for_all, "For all samples");
        ruler.is_for_one_sample = !is_for_all;
        let may_be_ruler_only = among_others.is_some() && (is_for_all || other_photo.is_some());
        if may_be_ruler_only {
            ui.checkbox(&mut ruler.is_sample_too, "Also a sample")
                .on_hover_text("Otherwise this photo is left out of all results.");
        }
        let ruler_only = among_others.map(|ruler| ruler.id).filter(|_| may_be_ruler_only && !ruler.is_sample_too);
        let is_clicked = ui.add_enabled(scale.is_some(), widgets::primary_button(ui, None, "Set scale")).clicked();
        if ui.button("Cancel").clicked() {
            cx.send(SessionAction::TakeUpTool(Tool::Pick));
        }
        let Some(scale) = scale else { return "Type the line's length, in mm or with its unit." };
        ui.label(format!("{} µm/px", significant(scale.um_per_px.0, 5)));
        if is_clicked || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))) {
            cx.send(SessionAction::Scale(ScaleAction::Ruler { scale, is_for_all, ruler_only }));
            cx.send(SessionAction::TakeUpTool(Tool::Pick));
        }
        ""
    }
}
