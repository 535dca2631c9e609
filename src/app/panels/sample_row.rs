//! A sample's row in the list: its thumbnail, its name, its count and any verdict.

use std::collections::HashMap;

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Color32, Image, Rect, Response, RichText, Sense, TextStyle, TextWrapMode, Ui, Vec2, WidgetInfo, WidgetText, vec2,
};
use lucide_icons::Icon;

use crate::app::context::PanelContext;
use crate::app::theme::{self, CORNER, Palette};
use crate::app::widgets;
use crate::measure::SampleVerdict;
use crate::model::{SampleId, counted, grouped};
use crate::report;
use crate::store::{self, InputFault, Sample};

const THUMBNAIL: f32 = 44.0;
const INSET: f32 = 4.0;
const LINE: f32 = 15.0;

/// Returns a row's height. A verdict has a line of its own.
pub(super) fn height(has_verdict: bool) -> f32 {
    THUMBNAIL + if has_verdict { LINE - 3.0 } else { 0.0 }
}

pub(super) fn sample_row(
    cx: &PanelContext,
    ui: &mut Ui,
    index: usize,
    roles: &HashMap<SampleId, store::Role>,
    [has_verdict, is_selected]: [bool; 2],
) -> Response {
    let (palette, result) = (theme::palette(ui), cx.workspace.analysis(index));
    let sample = cx.workspace.samples()[index].clone();
    let (state, colour) = match (&result, cx.workspace.fault(&sample)) {
        (_, None) if sample.is_clip() && cx.workspace.failure(&sample).is_none() => clip_state(&sample, palette),
        (Some(Err(_)), _) => ("No result".to_owned(), palette.error),
        (_, Some(InputFault::Missing(_))) => ("File missing".to_owned(), palette.warning),
        (_, Some(InputFault::Changed(_))) => ("File changed".to_owned(), palette.warning),
        (Some(Ok(result)), _) if !cx.workspace.needs_detection(&sample) => {
            let count = counted(result.selection.count(), "bubble");
            let effect = cx.session.review.effect(result).map(|effect| [effect.added.len(), effect.dropped.len()]);
            if let Some([added, dropped]) = effect.filter(|&changes| changes != [0; 2]) {
                (format!("{count}, +{added} −{dropped}"), palette.strong_text)
            } else if result.info.warnings.is_empty() && result.defect().is_none() {
                (count, palette.weak_text)
            } else {
                (count + ", warning", palette.warning)
            }
        }
        _ => ("Waiting…".to_owned(), palette.weak_text),
    };

    let role = roles.get(&sample.id);
    let limit_results = if has_verdict && role.is_none() { cx.session.limit_results(index) } else { Vec::new() };
    let verdict = SampleVerdict::from_limits(&limit_results);
    let (state, colour) = role.map_or((state, colour), |role| (format!("The {}", role.name()), palette.weak_text));

    let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), height(has_verdict)), Sense::click());
    let words = verdict.map_or(state.clone(), |verdict| format!("{} · {state}", verdict.name()));
    row.widget_info(|| {
        WidgetInfo::selected(Role::Button, true, is_selected, format!("{}: {words}", sample.listed_name()))
    });
    if is_selected || row.hovered() || row.has_focus() {
        ui.painter().rect_filled(rect, CORNER, if is_selected { palette.selected } else { palette.hover });
    }
    let square = Rect::from_min_size(rect.min, Vec2::splat(THUMBNAIL)).shrink(INSET);
    ui.painter().rect_filled(square, CORNER, palette.sunken);
    if let Some(thumbnail) = &cx.workspace.status(&sample).thumbnail {
        Image::new(thumbnail).corner_radius(CORNER).paint_at(ui, square);
    }
    if sample.is_reviewed {
        let mark = Rect::from_min_max(square.max - Vec2::splat(16.0), square.max);
        ui.painter().rect_filled(mark, CORNER, palette.panel);
        let tick = WidgetText::from(theme::icon(Icon::Check)).into_galley(ui, None, mark.width(), TextStyle::Body);
        ui.painter().galley(mark.center() - tick.size() / 2.0, tick, palette.success);
    }
    let mut corner = square.right_top() + vec2(8.0, 1.0);
    let name = widgets::shortened(ui, &sample.name(), rect.right() - INSET - corner.x);
    let lines = [RichText::new(widgets::visual(&name)).strong(), RichText::new(&state).small().color(colour)];
    for text in lines
        .into_iter()
        .chain(verdict.map(|verdict| RichText::new(verdict.name()).small().color(palette.of_verdict(verdict))))
    {
        // Painted, not added: the row is one control, and already has all this as its name.
        let galley = WidgetText::from(text).into_galley(
            ui,
            Some(TextWrapMode::Truncate),
            rect.right() - INSET - corner.x,
            TextStyle::Body,
        );
        ui.painter().galley(corner, galley, palette.text);
        corner.y += if has_verdict { LINE + 1.0 } else { 18.0 };
    }

    let help = result.and_then(Result::err).map_or_else(
        || {
            let mut lines = vec![sample.path.display().to_string()];
            lines.extend(role.map(|_| "It is not a sample, so no result includes it.".to_owned()));
            lines.extend(report::objections(&limit_results));
            lines.join("\n")
        },
        |problem| problem.to_string(),
    );
    row.on_hover_text(widgets::visual(&help))
}

fn clip_state(sample: &Sample, palette: &Palette) -> (String, Color32) {
    let [done, all] = sample.progress();
    let state =
        if done == all { counted(all, "frame") } else { format!("{}, {} done", counted(all, "frame"), grouped(done)) };
    if sample.info.as_ref().is_some_and(|info| info.warnings.is_empty()) {
        (state, palette.weak_text)
    } else {
        (state + ", warning", palette.warning)
    }
}
