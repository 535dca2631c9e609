//! Writers, one for each format. Each reads a report or a part of one, and decides nothing.

mod csv;
mod fonts;
mod json;
mod json_oils;
mod labels;
mod legend;
mod letterhead;
mod misses;
mod names;
mod overlay;
mod pdf;
mod picture;
mod plot;
mod rois;
mod svg;
mod target;
mod video;
mod xlsx;
pub use csv::{CsvTable, Dialect, clipboard, clipboard_table, clipboard_text, csv_lines};
pub use fonts::{FONT, missing_letter};
pub use json::write_json;
pub use labels::write_labels;
pub use letterhead::{Letterhead, Paper, read_logo};
pub use misses::{MISSES_ENDING, write_misses_png};
pub use names::{UniqueNames, frame_stem, stem_of};
pub use overlay::{Annotation, draw_overlay, draw_page_overlay};
pub use pdf::{PagePictures, Stationery, write_pdf};
pub use picture::{Annotated, PictureFormat, write_drawing_png};
pub use plot::plot_on_paper;
pub use rois::write_rois;
pub use svg::Drawing;

pub use target::{Target, is_stdout};
pub use video::write_video;
pub use xlsx::write_xlsx;
