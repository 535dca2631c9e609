//! The picture with its outlines, to zoom, pan and point at.

mod hover;
mod outlines;
mod picture;
mod view;

use std::sync::Arc;

use eframe::egui::{Color32, CursorIcon, Pos2, Rect, Response, Role, Sense, Tooltip, Ui, WidgetInfo};

use super::theme;
use crate::analysis::Verdict;
use crate::export::Mark;
use crate::study::Measurement;
use outlines::Outlines;
pub use outlines::{Pen, paint_line};
use picture::Tiles;
pub use picture::{Picture, colour_image};
use view::View;

/// How near a tiny bubble the pointer must come, in points.
const HOVER_SLACK: f32 = 2.0;
const ZOOM_PER_SCROLLED_POINT: f32 = 0.005;

pub struct Canvas {
    pub view: View,
    pub shows_outlines: bool,
    pub shows_left_out: bool,
    /// The pointer's place in the picture.
    pub pointer: Option<Pos2>,
    tiles: Tiles,
    outlines: Outlines,
}

impl Default for Canvas {
    fn default() -> Self {
        let (view, tiles, outlines) = Default::default();
        Self { view, shows_outlines: true, shows_left_out: false, pointer: None, tiles, outlines }
    }
}

impl Pen {
    pub fn for_mark(mark: Mark) -> Self {
        Self { colour: theme::mark_colour(mark), is_dashed: mark == Mark::LeftOut }
    }
}

impl Canvas {
    pub fn show(&mut self, ui: &mut Ui, picture: &Arc<Picture>, measurement: Option<&Measurement>) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Picture"));
        self.view.place(response.rect, picture.size(), ui.pixels_per_point());
        self.navigate(ui, &response);

        let screen_from_image = self.view.screen_from_image();
        let bounds = Rect::from_min_size(Pos2::ZERO, picture.size());
        let pointer = response.hover_pos().map(|pointer| screen_from_image.inverse() * pointer);
        let pointer = pointer.filter(|&spot| bounds.contains(spot));
        if std::mem::replace(&mut self.pointer, pointer) != pointer {
            // The status bar was drawn before this.
            ui.ctx().request_repaint();
        }
        self.tiles.paint(&painter, picture, screen_from_image);

        let Some(measurement) = measurement else { return };
        let (selection, shows) = (&measurement.selection, [self.shows_left_out, self.shows_outlines]);
        let is_shown = |verdict: Verdict| shows[usize::from(verdict.has_row())];
        // Backwards, so that the best candidates lie on top.
        let shown = selection.iter().rev().filter(|&(_, verdict)| is_shown(verdict));
        let drawn = shown.map(|(candidate, verdict)| (&candidate.bubble.outline, Pen::for_mark(Mark::of(verdict))));
        self.outlines.paint(&painter.with_clip_rect(screen_from_image * bounds), screen_from_image, drawn);

        let slack = HOVER_SLACK / screen_from_image.scaling;
        let spot = self.pointer.filter(|_| !response.dragged());
        if let Some(index) = spot.and_then(|spot| hover::candidate_at(selection, spot, slack, is_shown)) {
            let pen = Pen { colour: Color32::WHITE, is_dashed: false };
            paint_line(&painter, screen_from_image, &selection.candidates()[index].bubble.outline, pen, 2.0);
            Tooltip::for_widget(&response).at_pointer().gap(18.0).show(|ui| hover::card(ui, measurement, index));
        }
    }

    fn navigate(&mut self, ui: &Ui, response: &Response) {
        if response.dragged() {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            self.view.pan_by(response.drag_delta());
        }
        if response.double_clicked() {
            self.view.fit();
        }
        let factor =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * ZOOM_PER_SCROLLED_POINT).exp());
        if response.hovered() && factor != 1.0 {
            self.view.zoom_by(factor, response.hover_pos());
        }
    }
}
