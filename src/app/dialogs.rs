//! Asks for paths: through the system's dialog, or in a box of our own where there is none.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use eframe::egui::{Context, Key, TextEdit, Ui};

use super::exports::Export;
use super::mailbox::Mailbox;
use super::widgets::{self, Choice};
use crate::source::STILL_EXTENSIONS;

/// A missing dialog answers like a cancelled one, but sooner than any person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    OpenPictures,
    OpenFolder,
    Export(Export),
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::OpenPictures => "Open pictures",
            Self::OpenFolder => "Open a folder",
            Self::Export(Export::Picture) => "Export the annotated picture",
            Self::Export(Export::Table | Export::TableOfAll) => "Export the table",
        }
    }

    /// The extension of the file that will be written, if one will.
    fn writes(self) -> Option<&'static str> {
        match self {
            Self::OpenPictures | Self::OpenFolder => None,
            Self::Export(Export::Picture) => Some("png"),
            Self::Export(Export::Table | Export::TableOfAll) => Some("csv"),
        }
    }
}

enum Answer {
    Chosen(Vec<PathBuf>),
    Cancelled,
    NoSystemDialog,
    WouldReplace(PathBuf),
}

enum Stage {
    Waiting(Mailbox<Answer>),
    Typing,
    ConfirmingReplace(PathBuf),
}

pub struct PathDialog {
    purpose: Purpose,
    typed: String,
    stage: Stage,
}

pub enum Step {
    Open,
    Cancelled,
    Chosen(Purpose, Vec<PathBuf>),
}

impl PathDialog {
    /// `suggestion` is the file to write, or the folder to start in.
    pub fn new(ctx: &Context, purpose: Purpose, suggestion: PathBuf, has_system_dialogs: bool) -> Self {
        let typed = suggestion.to_string_lossy().into_owned();
        let stage =
            if has_system_dialogs { waiting(ctx, move || ask_system(purpose, &suggestion)) } else { Stage::Typing };
        Self { purpose, typed, stage }
    }

    pub fn show(&mut self, ctx: &Context) -> Step {
        let answer = match &self.stage {
            Stage::Waiting(answers) => answers.take(),
            Stage::Typing | Stage::ConfirmingReplace(_) => None,
        };
        let answer = answer.or_else(|| {
            let (answer, is_dismissed) = widgets::modal(ctx, self.purpose.title(), |ui| self.content(ui));
            answer.or(is_dismissed.then_some(Answer::Cancelled))
        });
        match answer {
            None => return Step::Open,
            Some(Answer::Chosen(paths)) => return Step::Chosen(self.purpose, paths),
            Some(Answer::Cancelled) => return Step::Cancelled,
            Some(Answer::NoSystemDialog) => self.stage = Stage::Typing,
            Some(Answer::WouldReplace(path)) => self.stage = Stage::ConfirmingReplace(path),
        }
        ctx.request_repaint();
        Step::Open
    }

    fn content(&mut self, ui: &mut Ui) -> Option<Answer> {
        match &self.stage {
            Stage::Waiting(_) => {
                ui.label("Choose in the file dialog.");
                match widgets::choices(ui, "Type a path instead", true)? {
                    Choice::Yes => Some(Answer::NoSystemDialog),
                    Choice::Cancel => Some(Answer::Cancelled),
                }
            }
            Stage::ConfirmingReplace(path) => {
                ui.label(format!("{} already exists.", path.display()));
                match widgets::choices(ui, "Replace", true)? {
                    Choice::Yes => Some(Answer::Chosen(vec![path.clone()])),
                    Choice::Cancel => Some(Answer::NoSystemDialog),
                }
            }
            Stage::Typing => self.path_box(ui),
        }
    }

    fn path_box(&mut self, ui: &mut Ui) -> Option<Answer> {
        let writes = self.purpose.writes();
        ui.label(if writes.is_some() { "Type where to save it." } else { "Type the path of a picture or a folder." });
        let field = ui.add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY)).accessible_name("Path");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        widgets::select_all_on_focus(&field, &self.typed);

        // File managers copy paths in quotes.
        let path = expand_home(self.typed.trim().trim_matches('"'));
        let has_path = !path.as_os_str().is_empty();
        let choice = widgets::choices(ui, if writes.is_some() { "Save" } else { "Open" }, has_path);
        match (choice.or((is_entered && has_path).then_some(Choice::Yes))?, writes) {
            (Choice::Cancel, _) => Some(Answer::Cancelled),
            (Choice::Yes, None) => Some(Answer::Chosen(vec![path])),
            (Choice::Yes, Some(extension)) => {
                self.stage = waiting(ui.ctx(), move || unless_taken(with_extension(&path, extension)));
                None
            }
        }
    }
}

fn waiting(ctx: &Context, ask: impl FnOnce() -> Answer + Send + 'static) -> Stage {
    let answers = Mailbox::new(ctx);
    let address = answers.address();
    thread::spawn(move || address.send(ask()));
    Stage::Waiting(answers)
}

fn ask_system(purpose: Purpose, suggestion: &Path) -> Answer {
    let (start, dialog) = (Instant::now(), rfd::FileDialog::new().set_title(purpose.title()));
    let answer = match (purpose.writes(), purpose) {
        (Some(extension), _) => dialog
            .add_filter(extension.to_uppercase(), &[extension])
            .set_directory(suggestion.parent().unwrap_or(suggestion))
            .set_file_name(suggestion.file_name().unwrap_or_default().to_string_lossy())
            .save_file()
            .map(|chosen| match with_extension(&chosen, extension) {
                // The system has asked about replacing this name, and no other.
                path if path == chosen => Answer::Chosen(vec![path]),
                path => unless_taken(path),
            }),
        (None, Purpose::OpenFolder) => dialog.set_directory(suggestion).pick_folders().map(Answer::Chosen),
        (None, _) => {
            // Filters on Linux tell case apart, and cameras write capitals.
            let extensions: Vec<_> =
                STILL_EXTENSIONS.iter().flat_map(|known| [known.to_string(), known.to_uppercase()]).collect();
            let dialog = dialog.add_filter("Pictures", &extensions).add_filter("All files", &["*"]);
            dialog.set_directory(suggestion).pick_files().map(Answer::Chosen)
        }
    };
    answer.unwrap_or(if start.elapsed() < QUICKEST_CANCEL { Answer::NoSystemDialog } else { Answer::Cancelled })
}

fn unless_taken(path: PathBuf) -> Answer {
    if path.is_file() { Answer::WouldReplace(path) } else { Answer::Chosen(vec![path]) }
}

/// A folder stays as it is, so that the error can say that it is one.
fn with_extension(path: &Path, extension: &str) -> PathBuf {
    let fits = path.extension().is_some_and(|typed| typed.eq_ignore_ascii_case(extension));
    if fits || path.is_dir() { path.to_owned() } else { path.with_added_extension(extension) }
}

fn expand_home(typed: &str) -> PathBuf {
    match typed.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => typed.into(),
    }
}
