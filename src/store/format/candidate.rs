//! A candidate of format 2, as a run of numbers. `docs/study-format.md` lists them.

use super::{MAX_NUMBER, is_possible_candidate};
use crate::model::{Artefact, Bubble, Ellipse, Kind, MAX_CORNERS, PROFILE_LEN, Shape, Sizing};

/// The numbers that every candidate has. The last is the number of its contour's corners, which follow.
const HEAD: usize = 14 + PROFILE_LEN;
/// A kind or an artefact is stored as its place here.
const KINDS: [Kind; 3] = [Kind::Bubble, Kind::Solid, Kind::Fibre];
const ARTEFACTS: [Option<Artefact>; 4] =
    [None, Some(Artefact::LensImage), Some(Artefact::Shading), Some(Artefact::Rimless)];

fn write(bubble: &Bubble, numbers: &mut Vec<f32>) {
    let Bubble { ref outline, kind, score, blur, contrast, support, profile, sizing, is_in_blank, artefact } = *bubble;
    let Ellipse { x, y, xx, yy, xy } = outline.ellipse();
    numbers.extend([x, y, xx, yy, xy, score, blur, contrast, support]);
    numbers.extend([sizing == Sizing::Shadow, is_in_blank].map(f32::from));
    numbers.extend(profile);
    numbers.extend([place_in(&KINDS, &kind), place_in(&ARTEFACTS, &artefact), outline.unit_contour().len() as f32]);
    numbers.extend(outline.unit_contour().as_flattened());
}

fn place_in<T: PartialEq>(all: &[T], one: &T) -> f32 {
    all.iter().take_while(|&other| other != one).count() as f32
}

/// Takes one candidate off the front of `numbers`. Returns `None` if they hold what no detector gives.
fn read(numbers: &mut &[f32]) -> Option<Bubble> {
    let head: [f32; HEAD] = numbers.split_off(..HEAD)?.try_into().ok().filter(is_possible_candidate)?;
    let [x, y, xx, yy, xy, score, blur, contrast, support, is_shadow, is_in_blank, rest @ ..] = head;
    let [profile @ .., kind, artefact, corners] = rest;
    let corners = Some(corners as usize).filter(|&corners| corners == 0 || (3..=MAX_CORNERS).contains(&corners))?;
    let contour = numbers.split_off(..2 * corners)?;
    if !contour.iter().all(|number| number.abs() < MAX_NUMBER.sqrt()) {
        return None;
    }
    Some(Bubble {
        outline: Shape::from_parts(Ellipse { x, y, xx, yy, xy }, contour.as_chunks().0.to_vec()),
        kind: *KINDS.get(kind as usize)?,
        score,
        blur: blur.abs(),
        contrast,
        support,
        profile,
        sizing: if is_shadow == 0.0 { Sizing::Rim } else { Sizing::Shadow },
        is_in_blank: is_in_blank != 0.0,
        artefact: *ARTEFACTS.get(artefact as usize)?,
    })
}

pub fn to_bytes(bubbles: &[Bubble]) -> Vec<u8> {
    let mut numbers = Vec::with_capacity(bubbles.len() * HEAD);
    for bubble in bubbles {
        write(bubble, &mut numbers);
    }
    numbers.into_iter().map(f32::to_le_bytes).collect::<Vec<_>>().into_flattened()
}

pub fn from_bytes(bytes: &[u8]) -> Option<Vec<Bubble>> {
    let (words, []) = bytes.as_chunks() else { return None };
    let numbers: Vec<_> = words.iter().map(|word| f32::from_le_bytes(*word)).collect();
    let (mut rest, mut bubbles) = (&numbers[..], Vec::with_capacity(numbers.len() / HEAD));
    while !rest.is_empty() {
        bubbles.push(read(&mut rest)?);
    }
    Some(bubbles)
}

/// Writes a candidate for JSON, where it is one line.
pub fn to_line(bubble: &Bubble) -> String {
    let mut numbers = Vec::new();
    write(bubble, &mut numbers);
    numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")
}

pub fn from_line(line: &str) -> Option<Bubble> {
    let numbers: Vec<f32> = line.split(' ').map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let mut rest = &numbers[..];
    read(&mut rest).filter(|_| rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contours_and_kinds_come_back_exactly_and_a_cut_run_is_refused() {
        let outline = Shape::from_path(&[[3.3, 1.0], [40.0, 7.7], [11.0, 30.1]]).unwrap();
        let solid = Bubble { outline, kind: Kind::Solid, score: 0.7, ..Bubble::default() };
        let image =
            Bubble { outline: Shape::circle(1.0, 2.0, 3.0), artefact: Some(Artefact::LensImage), ..Bubble::default() };
        assert_eq!(from_line(&to_line(&solid)).as_ref(), Some(&solid));
        let all = vec![image, solid];
        let bytes = to_bytes(&all);
        assert_eq!(from_bytes(&bytes), Some(all));
        assert!((4 * HEAD + 1..bytes.len()).all(|length| from_bytes(&bytes[..length]).is_none()));
    }
}
