//! The order in which a line's letters are seen, where some scripts run from right to left.

use unicode_bidi::{BidiInfo, ParagraphBidiInfo};

#[derive(Clone, Copy)]
pub struct Letter {
    /// A bracket is mirrored where it runs leftwards.
    pub shown: char,
    /// Its place in the line as typed.
    pub index: usize,
    pub runs_leftwards: bool,
}

pub fn left_to_right(line: &str) -> Vec<Letter> {
    let levels = ParagraphBidiInfo::new(line, None).reordered_levels_per_char(0..line.len());
    let letters: Vec<char> = line.chars().collect();
    let place = |index: usize| {
        let runs_leftwards = levels[index].is_rtl();
        let mirror =
            "()[]{}<>".find(letters[index]).filter(|_| runs_leftwards).and_then(|place| ")(][}{><".chars().nth(place));
        Letter { shown: mirror.unwrap_or(letters[index]), index, runs_leftwards }
    };
    BidiInfo::reorder_visual(&levels).into_iter().map(place).collect()
}
