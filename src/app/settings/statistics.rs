//! The depth and the size classes.

use eframe::egui::Ui;

use crate::app::context::PanelContext;
use crate::app::widgets::{self, FIELD_WIDTH, Field, optional};
use crate::model::{Length, Unit};
use crate::store::RecipeEdit;

pub(super) fn statistics_settings(cx: &PanelContext, ui: &mut Ui, focuses_depth: bool) {
    let (recipe, unit) = (cx.workspace.recipe(), cx.workspace.display_unit().unit);
    widgets::section_title(ui, "Gas fraction and classes");
    depth_setting(cx, ui, focuses_depth);
    // A unit is written once, after the last of its run.
    let runs = recipe.size_classes.chunk_by(|a, b| a.unit == b.unit);
    let runs = runs
        .map(|run| run.iter().map(|length| format!("{} ", length.value)).collect::<String>() + run[0].unit.symbol());
    let (shown, hint) = (runs.collect::<Vec<_>>().join(" "), &format!("such as 20 50 100 {}", unit.symbol()));
    let classes = widgets::property(
        ui,
        "Size classes",
        "The diameters that separate your size classes. Statistics lists the count in each.",
        |ui| {
            Field { name: "Class boundaries", shown, hint, width: FIELD_WIDTH }
                .show(ui, |text| Length::parse_list(text, unit))
        },
    );

    if let Some(classes) = classes {
        cx.send(RecipeEdit::SizeClasses(classes));
    }
    super::gap(ui);
}

pub fn depth_setting(cx: &PanelContext, ui: &mut Ui, takes_focus: bool) {
    let read_depth = |text: &str| {
        Length::parse(text, Unit::Mm).and_then(|depth| depth.in_um().map(|_| depth).ok_or("Give it in mm or µm".into()))
    };
    let shown = cx.workspace.recipe().depth.map(|depth| depth.to_string()).unwrap_or_default();
    let depth = widgets::property(
        ui,
        "Cell depth",
        "The optical path length, from wall to wall. The gas fraction needs it.",
        |ui| {
            let field = Field { name: "Depth of the cell", shown, hint: "such as 2 mm", width: FIELD_WIDTH };
            if takes_focus {
                field.focus(ui);
            }
            field.show(ui, optional(read_depth))
        },
    );

    if let Some(depth) = depth {
        cx.send(RecipeEdit::Depth(depth));
    }
}
