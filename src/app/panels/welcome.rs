//! What an empty window shows: how to begin, and examples to try.

use eframe::egui::{
    Align2, Button, CursorIcon, FontId, Image, Rect, Response, RichText, Role, Sense, Stroke, StrokeKind,
    TextureHandle, TextureOptions, Ui, UiBuilder, WidgetInfo, vec2,
};
use lucide_icons::Icon;

use super::top_bar::recent_files;
use crate::app::canvas::colour_image;
use crate::app::commands::Command;
use crate::app::context::{PanelContext, Services};
use crate::app::dialogs::Purpose;
use crate::app::examples::{EXAMPLES, Example};
use crate::app::release::recent_methods;
use crate::app::{theme, widgets};
use crate::pipeline::{Task, TaskUpdate};

const CARD_WIDTH: f32 = 240.0;
const CARD_GAP: f32 = 16.0;
const PREVIEW_HEIGHT: f32 = 160.0;
const CONTENT_HEIGHT: f32 = 440.0;

#[derive(Default)]
pub struct Welcome {
    loading: Option<Task<(), TextureHandle>>,
    previews: Vec<TextureHandle>,
}

impl Welcome {
    fn load_previews(&mut self, services: &Services) {
        let ctx = services.egui.clone();
        let loading = self.loading.get_or_insert_with(|| {
            Task::spawn("Reading the examples", &services.wake, move |task| {
                for frame in EXAMPLES.iter().map_while(Example::preview) {
                    task.send(ctx.load_texture(
                        "example",
                        colour_image(&frame, [0, 0], frame.size(), [0.0, 1.0]),
                        TextureOptions::LINEAR,
                    ));
                }
                Ok(())
            })
        });
        while let Some(TaskUpdate::Event(preview)) = loading.poll() {
            self.previews.push(preview);
        }
    }

    pub fn show(&mut self, cx: &PanelContext, ui: &mut Ui) {
        self.load_previews(cx.services);
        let width = EXAMPLES.len() as f32 * (CARD_WIDTH + CARD_GAP) - CARD_GAP;
        let content = Rect::from_center_size(
            ui.max_rect().center(),
            vec2(width, CONTENT_HEIGHT.min(ui.available_height() - 32.0)),
        );
        ui.scope_builder(UiBuilder::new().max_rect(content), |ui| {
            ui.label(RichText::new("Bubblescope").size(theme::FIGURE_SIZE).strong());
            ui.label(
                RichText::new("Open a photo or a video of bubbles, and see each one outlined, counted and sized.")
                    .size(15.0),
            );
            ui.add_space(12.0);
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding = vec2(14.0, 8.0);
                let [pictures, folder, study] =
                    [Purpose::OpenPictures, Purpose::OpenFolder, Purpose::OpenStudy].map(Command::Choose);
                cx.offer(ui, pictures, widgets::primary_button(ui, Some(Icon::ImagePlus), pictures.spec().name));
                cx.offer(ui, folder, Button::new((theme::icon(Icon::FolderOpen), folder.spec().name)));
                cx.offer(ui, study, Button::new((theme::icon(Icon::FileText), study.spec().name)));
                cx.offer(ui, Command::ToggleCamera, Button::new((theme::icon(Icon::Camera), "Camera")));
                ui.weak("or drop files here");
            });
            if !cx.preferences.recent.is_empty() {
                ui.horizontal_wrapped(|ui| {
                    ui.weak("Recent");
                    recent_files(cx, ui);
                });
            }
            if let Some(method) = &cx.workspace.study().method {
                let text = format!("Measuring by {}. Open the photos, or the camera.", method.describe());
                ui.colored_label(theme::palette(ui).success, widgets::visual(&text));
            } else if !cx.preferences.methods.is_empty() {
                ui.horizontal_wrapped(|ui| {
                    ui.weak("Start with a method");
                    recent_methods(cx, ui);
                });
            }
            ui.add_space((ui.available_height() - 300.0).clamp(0.0, 36.0));
            widgets::section_title(ui, "Try a rendered example");
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = CARD_GAP;
                for (index, example) in EXAMPLES.iter().enumerate() {
                    if card(ui, example, self.previews.get(index)).clicked() {
                        cx.send(Command::OpenExample(index));
                    }
                }
            });
        });
    }
}

fn card(ui: &mut Ui, example: &Example, preview: Option<&TextureHandle>) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(CARD_WIDTH, PREVIEW_HEIGHT + 48.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, example.title));
    let (palette, picture) = (theme::palette(ui), Rect::from_min_size(rect.min, vec2(CARD_WIDTH, PREVIEW_HEIGHT)));
    ui.painter().rect_filled(picture, 6, palette.sunken);
    if let Some(preview) = preview {
        Image::new(preview).corner_radius(6).paint_at(ui, picture);
    }
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(picture, 6, Stroke::new(2.0, palette.accent), StrokeKind::Outside);
    }
    for (text, drop, size, colour) in
        [(example.title, 10.0, 13.0, palette.strong_text), (example.caption, 28.0, 12.0, palette.weak_text)]
    {
        ui.painter().text(
            picture.left_bottom() + vec2(0.0, drop),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(size),
            colour,
        );
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
}
