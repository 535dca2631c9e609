//! What came of running a study or a result again.

use std::path::Path;

use eframe::egui::{Context, Label, RichText, ScrollArea};

use crate::app::{theme, widgets};
use crate::model::counted;
use crate::workflow::{Verification, VerifyStatus};

const MAX_LISTED: usize = 200;

/// Shows the verification's results in a modal, and returns whether it stays open.
pub fn verification(ctx: &Context, file: &Path, verification: &Verification) -> bool {
    let Verification { result, checks, .. } = verification;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (is_closed, is_dismissed) = widgets::wide_modal(ctx, "Verification", 560.0, |ui| {
        let palette = theme::palette(ui);
        let same = checks.iter().filter(|check| check.result == VerifyStatus::Same).count();
        let colour = |status| if status == VerifyStatus::Same { palette.success } else { palette.error };
        ui.label(
            RichText::new(widgets::visual(&format!("{}: {}", name(file), result.name())))
                .size(16.0)
                .color(colour(*result)),
        );
        ui.add(Label::new(RichText::new(widgets::visual(&file.to_string_lossy())).weak()).wrap());
        ui.weak(format!("{same} of {} came out the same when run again.", counted(checks.len(), "sample")));
        if let Some(omissions) = verification.omissions() {
            ui.weak(omissions);
        }
        for finding in verification.audit.findings() {
            ui.weak(widgets::visual(&finding));
        }
        let mut listed: Vec<_> = checks.iter().collect();
        listed.sort_by_key(|check| check.result == VerifyStatus::Same);
        ScrollArea::vertical().max_height(0.4 * ctx.content_rect().height()).auto_shrink([false, true]).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                for check in listed.into_iter().take(MAX_LISTED) {
                    let text =
                        format!("{}: {} ({})", name(Path::new(&check.source)), check.result.name(), check.reason);
                    let text = RichText::new(widgets::visual(&text)).color(if check.result == VerifyStatus::Same {
                        palette.text
                    } else {
                        palette.error
                    });
                    ui.add(Label::new(text).wrap().selectable(true)).on_hover_text(widgets::visual(&check.source));
                }
            },
        );
        widgets::choices(ui, [("Close", ())]).is_some()
    });
    !is_closed && !is_dismissed
}
