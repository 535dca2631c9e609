//! The list of open samples. It is a tree where they belong to oils and replicates, and several can be selected.

use std::collections::{HashMap, HashSet};

use eframe::egui::{Button, Frame, Panel, Rect, Response, RichText, ScrollArea, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

use super::sample_row::{self, sample_row};
use crate::app::action::ViewAction;
use crate::app::commands::Command;
use crate::app::context::PanelContext;
use crate::app::dialogs::Purpose;
use crate::app::session::SessionAction;
use crate::app::{theme, widgets};
use crate::model::{SampleId, counted, grouped};

const BRANCH_HEIGHT: f32 = 24.0;
const ROW_GAP: f32 = 2.0;
/// The room that a branch's button takes beside its name and its state.
const BRANCH_PADDING: f32 = 6.0;
const INDENT: f32 = 8.0;

#[derive(Default)]
pub struct SampleList {
    /// The sample that was last scrolled into sight, and whether that was beside the release, whose list is another panel.
    followed: Option<(SampleId, bool)>,
    offset: f32,
    /// The oils and replicates that are folded, each by its names from the top.
    folded: HashSet<Vec<String>>,
}

/// A line of the list: a sample, or an oil or a replicate with its samples.
struct Row<'a> {
    /// A branch's names from the top. A sample has none.
    names: Vec<&'a str>,
    indices: Vec<usize>,
    depth: usize,
}

impl SampleList {
    pub fn show(&mut self, cx: &PanelContext, ui: &mut Ui) {
        header(cx, ui);
        footer(cx, ui);
        let (study, current) = (cx.workspace.study(), cx.workspace.current_index());
        let mut rows = Vec::new();
        self.add_rows(cx, (0..study.samples.len()).collect(), &[], &mut rows);
        // In a release, the verdict is the oil's.
        let has_verdicts = !study.recipe.limits.is_empty() && !study.is_release();
        let mut tops = vec![0.0];
        for row in &rows {
            let height = if row.names.is_empty() { sample_row::height(has_verdicts) } else { BRANCH_HEIGHT };
            tops.push(tops[tops.len() - 1] + height + ROW_GAP);
        }
        let mut area = ScrollArea::vertical().auto_shrink(false);
        let id = cx.workspace.current().map(|sample| (sample.id, cx.view.shows_release));
        if std::mem::replace(&mut self.followed, id) != id
            && let Some(place) = rows.iter().position(|row| row.names.is_empty() && row.indices == [current])
        {
            // The first sample brings the headings above it into sight.
            let top = if current == 0 { 0.0 } else { tops[place] };
            area = area.vertical_scroll_offset(self.offset.min(top).max(tops[place + 1] - ui.available_height()));
        }
        let (roles, chosen) = (study.roles(), cx.session.chosen_samples());
        let shown = area.show_viewport(ui, |ui, sight| {
            let (corner, width) = (ui.max_rect().min, ui.available_width());
            ui.set_height(tops[rows.len()]);
            for (place, row) in rows
                .iter()
                .enumerate()
                .filter(|&(place, _)| tops[place + 1] >= sight.min.y && tops[place] <= sight.max.y)
            {
                let indent = INDENT * row.depth as f32;
                let rect = Rect::from_min_size(
                    corner + vec2(indent, tops[place]),
                    vec2(width - indent, tops[place + 1] - tops[place]),
                );
                let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).id_salt((&row.names, row.indices[0])));
                let is_selected = row.indices.iter().all(|&index| chosen.contains(&study.samples[index].id));
                let response = match row.names[..] {
                    [] => sample_row(cx, ui, row.indices[0], &roles, [has_verdicts, is_selected]),
                    _ => self.branch_row(cx, ui, row, is_selected),
                };
                if response.clicked() || (response.secondary_clicked() && !is_selected) {
                    select(cx, ui, &rows, place, &chosen);
                }
                if response.clicked() && cx.view.shows_camera {
                    cx.send(ViewAction::ShowCamera(false));
                }
                if response.double_clicked() && cx.view.shows_release {
                    cx.send(Command::ToggleRelease);
                }
                response.context_menu(|ui| {
                    cx.menu_items(ui, &[Command::MoveSamples, Command::MeasureAgain, Command::RemoveSample])
                });
            }
        });
        self.offset = shown.state.clamped_offset().y;
    }

    /// Adds the rows of these samples, which lie in the branch of these names.
    fn add_rows<'a>(&self, cx: &PanelContext<'a>, indices: Vec<usize>, above: &[&'a str], rows: &mut Vec<Row<'a>>) {
        let (mut own, mut places) = (Vec::<Row>::new(), HashMap::new());
        for index in indices {
            let details = &cx.workspace.samples()[index].details;
            let name = [&details.group, &details.replicate].get(above.len()).map_or("", |name| name.trim());
            let place = if name.is_empty() { own.len() } else { *places.entry(name).or_insert(own.len()) };
            if place == own.len() {
                let names = if name.is_empty() { Vec::new() } else { [above, &[name]].concat() };
                own.push(Row { names, indices: Vec::new(), depth: above.len() });
            }
            own[place].indices.push(index);
        }
        for row in own {
            let (names, indices) = (row.names.clone(), row.indices.clone());
            rows.push(row);
            if !names.is_empty() && !self.folded.contains(&key(&names)) {
                self.add_rows(cx, indices, &names, rows);
            }
        }
    }

    fn branch_row(&mut self, cx: &PanelContext, ui: &mut Ui, row: &Row, is_selected: bool) -> Response {
        let (palette, key, title) = (theme::palette(ui), key(&row.names), row.names.join("/"));
        let oil =
            cx.session.assessment().filter(|_| cx.workspace.waiting() == 0).and_then(|assessment| {
                Some((assessment, assessment.oils.iter().find(|oil| oil.name == row.names[0])?))
            });
        let is_broken = |name: &str| {
            oil.is_some_and(|(_, oil)| oil.replicates.iter().any(|one| one.name == name && one.bubbles.is_none()))
        };
        let (state, colour) =
            match (&row.names[..], oil.and_then(|(assessment, oil)| Some((assessment, oil, oil.verdict()?)))) {
                ([_], Some((assessment, oil, verdict))) => (assessment.verdict_text(oil), palette.of_verdict(verdict)),
                ([_, replicate], _) if is_broken(replicate) => ("Incomplete".into(), palette.warning),
                _ => (counted(row.indices.len(), "sample"), palette.weak_text),
            };
        let line = ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 3.0;
            let (icon, verb) =
                if self.folded.contains(&key) { (Icon::ChevronRight, "Unfold") } else { (Icon::ChevronDown, "Fold") };
            if widgets::icon_button(ui, icon, &format!("{verb} {title}")).clicked() && !self.folded.remove(&key) {
                self.folded.insert(key);
            }
            // The full verdict has no room beside a name, so one mark stands for "borderline" and one for deviations.
            let mut short = state.split(',').next().unwrap_or_default().to_owned();
            for (word, mark) in [("borderline", " ?"), ("deviation", " !")] {
                if state.contains(word) {
                    short += mark;
                }
            }
            let name = row.names[row.names.len() - 1];
            let room = |state: &str| ui.available_width() - widgets::text_width(ui, state) - BRANCH_PADDING;
            if short.starts_with(char::is_numeric) && widgets::text_width(ui, name) > room(&short) {
                short = grouped(row.indices.len());
            }
            let name = widgets::shortened(ui, name, room(&short));
            let button = Button::selectable(is_selected, RichText::new(widgets::visual(&name)).strong())
                .right_text(RichText::new(short).small().color(colour));
            ui.add(button.min_size(vec2(ui.available_width(), 0.0))).accessible_name(format!("{title}: {state}"))
        });
        line.inner.on_hover_text(widgets::visual(&format!("{title}: {state}")))
    }
}

fn key(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

fn header(cx: &PanelContext, ui: &mut Ui) {
    let is_several = cx.workspace.samples().len() > 1;
    widgets::row(
        ui,
        |ui| widgets::section_title(ui, "Samples"),
        |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            cx.tool_button(ui, Command::Choose(Purpose::OpenFolder), None);
            cx.tool_button(ui, Command::Choose(Purpose::OpenPictures), None);
            if is_several {
                cx.tool_button(ui, Command::MoveSamples, None);
            }
        },
    );
}

/// Offers to finish the analysis. The button is below the list, so no row moves when it comes or goes.
fn footer(cx: &PanelContext, ui: &mut Ui) {
    let is_unfinished = cx.background.is_paused() || cx.workspace.unfinished().any(|sample| sample.is_clip());
    if cx.workspace.samples().len() < 2 || !is_unfinished {
        return;
    }
    Panel::bottom("analyse all").frame(Frame::NONE).resizable(false).show_separator_line(false).show(ui, |ui| {
        let button = Button::new(Command::AnalyseAll.spec().name).min_size(vec2(ui.available_width(), 0.0));
        cx.offer(ui, Command::AnalyseAll, button);
    });
}

/// Selects the row at `place`. Ctrl adds it or takes it out, and Shift takes all from the current sample to it.
fn select(cx: &PanelContext, ui: &Ui, rows: &[Row], place: usize, chosen: &HashSet<SampleId>) {
    let (samples, modifiers, mut current) =
        (cx.workspace.samples(), ui.input(|input| input.modifiers), rows[place].indices[0]);
    let ids_of = |row: &Row| Vec::from_iter(row.indices.iter().map(|&index| samples[index].id));
    let mut selected = HashSet::from_iter(ids_of(&rows[place]));
    if modifiers.command && selected.is_subset(chosen) {
        selected = chosen - &selected;
        current = samples.iter().position(|sample| selected.contains(&sample.id)).unwrap_or(current);
    } else if modifiers.command {
        selected.extend(chosen);
    } else if modifiers.shift {
        current = cx.workspace.current_index();
        let anchor = rows.iter().rposition(|row| row.indices.contains(&current)).unwrap_or(place);
        for row in rows[anchor.min(place)..=anchor.max(place)].iter().filter(|row| row.names.is_empty()) {
            selected.extend(ids_of(row));
        }
        selected.insert(samples[current].id);
    }
    cx.send(SessionAction::Select(selected));
    cx.send(SessionAction::GoTo(current));
}
