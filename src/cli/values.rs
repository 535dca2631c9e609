//! Reads the values of flags. Each complaint says what belongs there.

use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::model::{
    Bound, Boundary, Criterion, Length, MAX_APERTURE, Origin, Scale, Statistic, Stretch, UmPerPx, Unit, parse_list,
    parse_number, parse_number_in,
};

/// Parses an enum's variant, by the same words as in a recipe.
pub fn word<T: DeserializeOwned>(text: &str) -> Result<T, value::Error> {
    T::deserialize(text.to_lowercase().into_deserializer())
}

pub fn fraction(text: &str) -> Result<f64, String> {
    parse_number_in(text, 0.0..=1.0, "give a number from 0 to 1")
}

pub fn scale(text: &str) -> Result<Scale, String> {
    let um_per_px = parse_number_in(text, Scale::RANGE, "give a number from 0.000001 to 1000000")?;
    Ok(Scale { um_per_px: UmPerPx(um_per_px), origin: Origin::CommandLine })
}

pub fn aperture(text: &str) -> Result<f64, String> {
    let wanted =
        "give the numerical aperture, above 0 and up to 1. For f-number N and magnification M, it is M / (2N(M + 1))";
    parse_number_in(text, f64::MIN_POSITIVE..=MAX_APERTURE, wanted)
}

pub fn diameter(text: &str) -> Result<Length, String> {
    Length::parse(text, Unit::Px)
}

pub fn depth(text: &str) -> Result<Length, String> {
    Some(diameter(text)?).filter(|depth| depth.unit != Unit::Px).ok_or("give its unit, as in 2mm or 500um".into())
}

pub fn blur_per_mm(text: &str) -> Result<Length, String> {
    let length = text.trim().trim_end_matches("/mm");
    if parse_number(length).is_ok() {
        return Err("give its unit, as in 17um or 7px".into());
    }
    diameter(length)
}

pub fn lengths(text: &str) -> Result<Box<[Length]>, String> {
    Length::parse_list(text, Unit::Px).map(Vec::into_boxed_slice)
}

/// Parses a limit. A size with no unit is refused: it would be taken for pixels, and pass what its writer meant to fail.
pub fn limit(text: &str) -> Result<Criterion, String> {
    let limit: Criterion = text.parse()?;
    let mut sizes =
        limit.class.into_iter().flatten().chain(if let Bound::Length(size) = limit.bound { Some(size) } else { None });
    if sizes.any(|size| size.unit == Unit::Px) && !text.to_lowercase().contains("px") {
        return Err("give the size's unit, as in 200um or 80px".into());
    }
    Ok(limit)
}

pub fn detail(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, text)| (name.trim().to_owned(), text.to_owned())).ok_or("give it as NAME=TEXT")
}

/// Parses a list of numbers, of which `build` makes something. `wanted` is the complaint if it cannot.
fn numbers<T>(text: &str, wanted: &str, build: impl Fn(&[f64]) -> Option<T>) -> Result<T, String> {
    let read = |items: &[&str]| {
        let numbers: Result<Vec<_>, _> = items.iter().map(|item| parse_number_in(item, -1e9..1e9, wanted)).collect();
        build(&numbers?).ok_or_else(|| wanted.to_owned())
    };
    parse_list(text, read, |_| true)
}

pub fn coordinates<T>(text: &str, wanted: &str, build: impl Fn(&[f32]) -> Option<T>) -> Result<T, String> {
    numbers(text, wanted, |numbers| build(&Vec::from_iter(numbers.iter().map(|&number| number as f32))))
}

pub fn shape(text: &str) -> Result<Boundary, String> {
    const WANTED: &str = "give rect:X,Y,WIDTH,HEIGHT or circle:X,Y,RADIUS or polygon: with three or more X,Y";
    let (kind, rest) = text.split_once(':').ok_or(WANTED)?;
    coordinates(rest, WANTED, |values| match (kind.trim().to_lowercase().as_str(), values, values.as_chunks()) {
        ("rect" | "rectangle", &[x, y, width, height], _) if width.min(height) > 0.0 => {
            Some(Boundary::Rectangle([[x, y], [x + width, y + height]]))
        }
        ("circle", &[x, y, radius], _) if radius > 0.0 => Some(Boundary::Circle { centre: [x, y], radius }),
        ("polygon", _, (corners @ [_, _, _, ..], [])) => Some(Boundary::Polygon(corners.to_vec())),
        _ => None,
    })
}

pub fn stretch(text: &str) -> Result<Stretch, String> {
    word(text).or_else(|_| {
        numbers(text, "give off, auto, or two rising levels from 0 to 1", |levels| match *levels {
            [black, white] if 0.0 <= black && black < white && white <= 1.0 => Some(Stretch::Levels([black, white])),
            _ => None,
        })
    })
}

/// Parses a percentage as a share.
pub fn percentage(text: &str) -> Result<f64, String> {
    const WANTED: &str = "give a percentage with its sign, as in 0.1%";
    Ok(parse_number_in(text.trim().strip_suffix('%').ok_or(WANTED)?, 0.0..50.0, WANTED)? / 100.0)
}

pub fn statistic(text: &str) -> Result<Statistic, String> {
    Some(text.parse::<Statistic>()?)
        .filter(|statistic| !statistic.is_of_a_class())
        .ok_or("choose one that needs no size class".into())
}
