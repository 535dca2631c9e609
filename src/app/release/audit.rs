//! The audit trail, newest entry first.

use eframe::egui::{Button, Ui};

use super::{BOX_WIDTH, caution, explanation, heading, text, titled, user_box};
use crate::app::context::PanelContext;
use crate::app::session::SessionAction;
use crate::app::widgets::{self, Lines};
use crate::model::{counted, grouped};
use crate::report;

/// The report and the workbook list them all.
const MAX_LISTED: usize = 200;

pub(super) fn show(cx: &PanelContext, ui: &mut Ui, note: &mut String) {
    let entries = cx.workspace.study().audit.entries();
    heading(ui, &format!("Audit trail: {}", counted(entries.len(), "record")));
    if let Some(fault) = cx.session.overview().and_then(|overview| overview.audit_fault.as_ref()) {
        caution(ui, &format!("This study was altered: {fault}."));
    }
    user_box(cx, ui);
    titled(ui, "Note", |ui| {
        widgets::text_box(ui, "Note for the audit trail", note, Lines::One, BOX_WIDTH);
        if ui.add_enabled(!note.trim().is_empty(), Button::new("Add the note")).clicked() {
            cx.send(SessionAction::Attest(std::mem::take(note), None));
        }
    });
    for (index, entry) in entries.iter().enumerate().rev().take(MAX_LISTED) {
        let [when, who, what] = report::audit_cells(entry);
        ui.separator();
        explanation(ui, &format!("{} · {when} · {who}", grouped(index + 1)));
        text(ui, &what);
    }
    if entries.len() > MAX_LISTED {
        explanation(ui, &format!("The report lists the {} earlier ones too.", grouped(entries.len() - MAX_LISTED)));
    }
}
