//! Everything that the user can ask for, with the name and shortcut that menus and buttons show.

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;

use super::exports::Export;
use crate::detect::EngineChoice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    OpenPictures,
    OpenFolder,
    OpenExample(usize),
    Export(Export),
    ReadAgain,
    CloseSample,
    Quit,
    NextSample,
    PreviousSample,
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    ToggleOutlines,
    ToggleLeftOut,
    UseEngine(EngineChoice),
    Help,
}

pub struct Spec {
    pub name: &'static str,
    pub icon: Icon,
    pub shortcut: Option<KeyboardShortcut>,
}

impl Command {
    /// Those with a shortcut. One with Shift comes before its twin without, which would take it too.
    pub const KEYED: [Self; 17] = [
        Self::OpenFolder,
        Self::OpenPictures,
        Self::Export(Export::TableOfAll),
        Self::Export(Export::Table),
        Self::Export(Export::Picture),
        Self::ReadAgain,
        Self::CloseSample,
        Self::Quit,
        Self::NextSample,
        Self::PreviousSample,
        Self::Fit,
        Self::ActualSize,
        Self::ZoomIn,
        Self::ZoomOut,
        Self::ToggleOutlines,
        Self::ToggleLeftOut,
        Self::Help,
    ];

    pub fn spec(self) -> Spec {
        let key = |key| Some(KeyboardShortcut::new(Modifiers::NONE, key));
        let command = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND, key));
        let shifted = |key| Some(KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key));
        let (name, icon, shortcut) = match self {
            Self::OpenPictures => ("Open pictures…", Icon::ImagePlus, command(Key::O)),
            Self::OpenFolder => ("Open folder…", Icon::FolderOpen, shifted(Key::O)),
            Self::OpenExample(_) => ("Open example", Icon::Image, None),
            Self::Export(Export::Picture) => ("Annotated picture (PNG)…", Icon::Image, command(Key::P)),
            Self::Export(Export::Table) => ("Table of this sample (CSV)…", Icon::Table, command(Key::E)),
            Self::Export(Export::TableOfAll) => ("Table of all samples (CSV)…", Icon::Table, shifted(Key::E)),
            Self::ReadAgain => ("Read again", Icon::RefreshCw, key(Key::F5)),
            Self::CloseSample => ("Close sample", Icon::X, command(Key::W)),
            Self::Quit => ("Quit", Icon::Power, command(Key::Q)),
            Self::NextSample => ("Next sample", Icon::ChevronDown, key(Key::PageDown)),
            Self::PreviousSample => ("Previous sample", Icon::ChevronUp, key(Key::PageUp)),
            Self::Fit => ("Fit", Icon::Maximize, key(Key::Num0)),
            Self::ActualSize => ("Actual size", Icon::Scan, key(Key::Num1)),
            Self::ZoomIn => ("Zoom in", Icon::ZoomIn, key(Key::Plus)),
            Self::ZoomOut => ("Zoom out", Icon::ZoomOut, key(Key::Minus)),
            Self::ToggleOutlines => ("Outlines", Icon::Circle, key(Key::D)),
            Self::ToggleLeftOut => ("Left-out candidates", Icon::CircleDashed, key(Key::L)),
            Self::UseEngine(_) => ("Engine", Icon::Cpu, None),
            Self::Help => ("Keys and mouse", Icon::Keyboard, key(Key::F1)),
        };
        Spec { name, icon, shortcut }
    }

    /// Plain keys belong to a text field while one has the focus.
    pub fn take_pressed(ctx: &Context) -> Option<Self> {
        let is_typing = ctx.text_edit_focused();
        Self::KEYED.into_iter().find(|command| {
            let shortcut = command.spec().shortcut.filter(|shortcut| !is_typing || shortcut.modifiers.any());
            shortcut.is_some_and(|shortcut| ctx.input_mut(|input| input.consume_shortcut(&shortcut)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_shortcut_takes_the_keys_of_a_later_one() {
        let shortcuts = Command::KEYED.map(|command| command.spec().shortcut.unwrap());
        for (index, later) in shortcuts.iter().enumerate() {
            for earlier in &shortcuts[..index] {
                let clashes =
                    earlier.logical_key == later.logical_key && later.modifiers.matches_logically(earlier.modifiers);
                assert!(!clashes, "{earlier:?} hides {later:?}");
            }
        }
    }
}
