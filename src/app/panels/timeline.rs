//! The strip below a clip: play, step, scrub, go to a frame, and analyse.

use eframe::egui::{
    Align, Button, CursorIcon, Label, Layout, Rect, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;

use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::session::SessionAction;
use crate::app::theme;
use crate::app::widgets::{self, Field};
use crate::model::{duration, grouped};
use crate::report::Mark;
use crate::store::Sample;

const KNOB_RADIUS: f32 = 6.0;

#[derive(Default)]
pub struct TimelineStrip {
    /// Whether the frame field takes the focus when it is next shown.
    pub wants_focus: bool,
}

impl TimelineStrip {
    pub fn show(&mut self, cx: &PanelContext, ui: &mut Ui) {
        let Some(sample) = cx.workspace.current().cloned() else { return };
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.spacing_mut().button_padding.x = 5.0;
                cx.tool_button(ui, Command::PreviousFrame, None);
                let icon = theme::icon(if cx.session.is_playing() { Icon::Pause } else { Icon::Play });
                cx.offer(ui, Command::Play, Button::new(icon).frame_when_inactive(false))
                    .on_hover_text("Play or pause (Space)");
                cx.tool_button(ui, Command::NextFrame, None);
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                analysis_button(cx, ui, &sample);
                self.frame_readout(cx, ui, &sample);
                scrubber(cx, ui, &sample);
            });
        });
    }

    /// Adds the frame's time and number, from right to left. They are always as wide, so that the scrubber stays still.
    fn frame_readout(&mut self, cx: &PanelContext, ui: &mut Ui, sample: &Sample) {
        let (frame, last) = (cx.workspace.frame(), cx.workspace.frame_count() - 1);
        if let Some(time) = sample.info.as_ref().and_then(|info| sample.clip.clock.time(&info.timeline, frame)) {
            ui.add_sized([56.0, 20.0], Label::new(RichText::new(duration(time)).weak()));
        }
        ui.weak(format!("/ {}", grouped(last)));
        let field = Field { name: "Frame", shown: frame.to_string(), hint: "", width: 44.0 };
        if widgets::take_focus_request(ui, &mut self.wants_focus) {
            cx.send(SessionAction::PauseAt(frame));
            field.focus(ui);
        }
        if let Some(typed) = field.show(ui, widgets::whole_number_in(0..=last)) {
            cx.send(SessionAction::PauseAt(typed));
        }
    }
}

fn analysis_button(cx: &PanelContext, ui: &mut Ui, sample: &Sample) {
    let (size, [done, all]) = (vec2(78.0, 0.0), sample.progress());
    let help = format!("{} of {} frames are analysed. The range is under Video.", grouped(done), grouped(all));
    if cx.background.has_orders() {
        cx.offer(ui, Command::CancelWork, Button::new("Stop").min_size(size))
    } else if sample.is_complete() {
        ui.add_enabled(false, Button::new("Analysed").min_size(size))
    } else {
        cx.offer(ui, Command::Analyse, widgets::primary_button(ui, None, "Analyse").min_size(size))
    }
    .on_hover_text(&help)
    .on_disabled_hover_text(help);
}

fn scrubber(cx: &PanelContext, ui: &mut Ui, sample: &Sample) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::CLICK | Sense::DRAG);
    let (track, last) = (rect.x_range().shrink(KNOB_RADIUS), cx.workspace.frame_count() - 1);
    if let Some(pointer) = response.interact_pointer_pos() {
        cx.send(SessionAction::PauseAt(((pointer.x - track.min) / track.span() * last as f32).round() as usize));
    }
    let wanted = cx.workspace.wanted_frame();
    response
        .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal)
        .widget_info(|| WidgetInfo::slider(true, wanted as f64, "Timeline"));

    let (painter, palette, y) = (ui.painter(), theme::palette(ui), rect.center().y);
    let x_of = |frame: usize| track.min + frame.min(last) as f32 / last as f32 * track.span();
    let bar = |from, to, colour| {
        painter.rect_filled(Rect::from_x_y_ranges(x_of(from) - 0.5..=x_of(to) + 0.5, y - 2.0..=y + 2.0), 1, colour);
    };
    bar(0, last, palette.line);
    bar(sample.clip.first, sample.clip.last.unwrap_or(last), palette.muted);
    for run in Vec::from_iter(sample.frames.numbers()).chunk_by(|a, b| b - a <= sample.clip.step.get()) {
        bar(run[0], run[run.len() - 1], palette.accent);
    }
    for frame in sample.corrections.frames() {
        painter.vline(x_of(frame), y - 9.0..=y - 4.0, Stroke::new(2.0, theme::pixel(Mark::Corrected.rgb())));
    }
    painter.circle(pos2(x_of(wanted), y), KNOB_RADIUS, palette.strong_text, Stroke::new(1.5, palette.panel));
}
