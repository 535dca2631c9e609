//! The outline of a bubble, as everything outside the detector sees it.

use std::f32::consts::TAU;
use std::f64::consts::PI;
use std::sync::Arc;

use super::Ellipse;
use super::polygon::{self, Point};

/// No contour has more corners.
pub const MAX_CORNERS: usize = 512;
/// An ellipse has this many corners wherever it meets a contour. Its area is then within 0.2%.
const ELLIPSE_CORNERS: usize = 64;
const NEARLY_ROUND: f32 = 0.6;
/// A pulled point takes about this share of the outline along to each side, or more if it is pulled far.
const PULLED_SHARE: f32 = 0.05;

/// An ellipse or a free contour, in pixels. The centre of the top-left pixel is (0.5, 0.5), and y points down.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    ellipse: Ellipse,
    /// The contour's corners, in the frame in which the ellipse is the unit circle. They turn from +x towards +y.
    unit_contour: Option<Arc<[Point]>>,
}

impl From<Ellipse> for Shape {
    fn from(ellipse: Ellipse) -> Self {
        Self { ellipse, unit_contour: None }
    }
}

impl Shape {
    pub fn circle(x: f32, y: f32, radius: f32) -> Self {
        Ellipse::circle(x, y, radius).into()
    }

    /// Makes a contour of a closed path, which may run either way and cross itself. It fails if the path encloses nothing.
    pub fn from_path(path: &[Point]) -> Option<Self> {
        if path.len() < 3 || !path.as_flattened().iter().all(|term| term.is_finite()) {
            return None;
        }
        let mut corners = polygon::untangled(path);
        if polygon::signed_area(&corners) < 0.0 {
            corners.reverse();
        }
        if corners.len() > MAX_CORNERS {
            corners = polygon::resampled(&corners, MAX_CORNERS);
        }
        let ellipse = polygon::moment_ellipse(&corners)?;
        Some(Self::from_parts(ellipse, corners.into_iter().map(|corner| ellipse.to_unit_disc(corner)).collect()))
    }

    /// Joins what [`Self::ellipse`] and [`Self::unit_contour`] gave.
    pub fn from_parts(ellipse: Ellipse, unit_contour: Vec<Point>) -> Self {
        Self { ellipse, unit_contour: (!unit_contour.is_empty()).then(|| unit_contour.into()) }
    }

    /// Returns the contour's corners in the frame in which its ellipse is the unit circle. An ellipse has none.
    pub fn unit_contour(&self) -> &[Point] {
        self.unit_contour.as_deref().unwrap_or_default()
    }

    pub fn is_contour(&self) -> bool {
        self.unit_contour.is_some()
    }

    /// Returns the ellipse with the same centre, area and second moments.
    pub fn ellipse(&self) -> Ellipse {
        self.ellipse
    }

    pub fn x(&self) -> f32 {
        self.ellipse.x
    }

    pub fn y(&self) -> f32 {
        self.ellipse.y
    }

    pub fn centre(&self) -> [f32; 2] {
        [self.ellipse.x, self.ellipse.y]
    }

    /// Returns the radius of the circle of equal area.
    pub fn radius(&self) -> f32 {
        self.ellipse.radius()
    }

    pub fn diameter(&self) -> f32 {
        2.0 * self.radius()
    }

    pub fn area(&self) -> f64 {
        PI * f64::from(self.radius()).powi(2)
    }

    /// Returns the full major and minor axes.
    pub fn axes(&self) -> (f32, f32) {
        self.ellipse.axes()
    }

    /// Returns the major axis' angle from +x towards +y, between -90 and 90.
    pub fn angle_degrees(&self) -> f32 {
        self.ellipse.angle_degrees()
    }

    /// Returns the minor axis over the major.
    pub fn roundness(&self) -> f32 {
        self.ellipse.roundness()
    }

    /// Returns the bounding box's top-left and bottom-right corners.
    pub fn bounds(&self) -> [Point; 2] {
        [-1.0, 1.0].map(|sign| {
            [self.x() + sign * self.extent_along([sign, 0.0]), self.y() + sign * self.extent_along([0.0, sign])]
        })
    }

    /// Returns how far the outline reaches from its centre along `direction`, times that vector's length.
    pub fn extent_along(&self, [x, y]: [f32; 2]) -> f32 {
        let Ellipse { xx, yy, xy, .. } = self.ellipse;
        let (across, down) = (xx * x + xy * y, xy * x + yy * y);
        match &self.unit_contour {
            None => (across * across + down * down).sqrt(),
            Some(corners) => corners.iter().map(|[u, v]| across * u + down * v).fold(0.0, f32::max),
        }
    }

    /// Returns a radius that encloses the outline. It is quicker than [`Self::bounds`].
    pub fn bounding_radius(&self) -> f32 {
        let of_ellipse = self.ellipse.xx.max(self.ellipse.yy) + self.ellipse.xy.abs();
        match &self.unit_contour {
            None => of_ellipse,
            Some(corners) => of_ellipse * corners.iter().map(|[u, v]| u * u + v * v).fold(0.0, f32::max).sqrt(),
        }
    }

    /// Returns where the point `(u, v)` of the unit disc lands.
    pub fn point(&self, u: f32, v: f32) -> Point {
        self.ellipse.point(u, v)
    }

    /// Returns a contour's own corners, or so many points on an ellipse.
    pub fn polygon(&self, ellipse_corners: usize) -> Vec<Point> {
        let on_ellipse = |corner: usize| {
            let (sin, cos) = (corner as f32 * TAU / ellipse_corners as f32).sin_cos();
            self.point(cos, sin)
        };
        match &self.unit_contour {
            None => (0..ellipse_corners).map(on_ellipse).collect(),
            Some(corners) => corners.iter().map(|&[u, v]| self.point(u, v)).collect(),
        }
    }

    /// Returns [`Self::polygon`] with enough corners to measure by.
    pub fn corners(&self) -> Vec<Point> {
        self.polygon(ELLIPSE_CORNERS)
    }

    pub fn contains(&self, point: Point) -> bool {
        match &self.unit_contour {
            None => self.ellipse.relative_distance(point[0], point[1]) < 1.0,
            Some(corners) => polygon::encloses(corners, self.ellipse.to_unit_disc(point)),
        }
    }

    /// Returns the distance from a point to the outline, which is negative inside.
    pub fn signed_distance(&self, point: Point) -> f32 {
        let corners = self.corners();
        let distances = polygon::sides(&corners).map(|(a, b)| polygon::distance_to_segment(point, a, b));
        let nearest = distances.fold(f32::MAX, f32::min);
        if self.contains(point) { -nearest } else { nearest }
    }

    /// Returns how far out a point lies: near 0 in the middle, and 1 on the outline.
    pub fn relative_distance(&self, x: f32, y: f32) -> f32 {
        if self.is_contour() {
            (1.0 + 2.0 * self.signed_distance([x, y]) / self.axes().1).max(0.0)
        } else {
            self.ellipse.relative_distance(x, y)
        }
    }

    /// Whether the line from `a` to `b` enters the shape.
    pub fn meets_segment(&self, a: Point, b: Point) -> bool {
        let reach = self.bounding_radius();
        let is_clear =
            |axis: usize, centre: f32| a[axis].min(b[axis]) > centre + reach || a[axis].max(b[axis]) < centre - reach;
        if is_clear(0, self.x()) || is_clear(1, self.y()) {
            return false;
        } else if self.is_contour() {
            return polygon::meets_segment(&self.corners(), a, b);
        }
        let [[ax, ay], [bx, by]] = [a, b].map(|end| self.ellipse.to_unit_disc(end).map(f64::from));
        let (dx, dy) = (bx - ax, by - ay);
        let along = (-(ax * dx + ay * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (ax + along * dx).hypot(ay + along * dy) < 1.0
    }

    /// Returns the distance between the centres.
    pub fn distance(&self, other: &Self) -> f32 {
        ((self.x() - other.x()).powi(2) + (self.y() - other.y()).powi(2)).sqrt()
    }

    /// Returns the intersection over union. Two nearly round ellipses are taken for circles.
    pub fn overlap(&self, other: &Self) -> f32 {
        if [self, other].iter().all(|one| !one.is_contour() && one.roundness() > NEARLY_ROUND) {
            return self.circle_overlap(other);
        }
        let shared = self.shared_area(other);
        (shared / (self.area() + other.area() - shared)) as f32
    }

    /// Returns the intersection over union of the two circles of equal area.
    pub fn circle_overlap(&self, other: &Self) -> f32 {
        Ellipse::circle_overlap(self.distance(other), self.radius(), other.radius())
    }

    pub fn shared_area(&self, other: &Self) -> f64 {
        if self.distance(other) > self.bounding_radius() + other.bounding_radius() {
            return 0.0;
        }
        polygon::shared_area(&self.corners(), &other.corners())
    }

    /// Returns how far apart the centres are, plus how far the radii.
    pub fn difference(&self, other: &Self) -> f32 {
        self.ellipse.difference(&other.ellipse)
    }

    /// Returns the [`Self::difference`] below which another outline is of the same bubble.
    pub fn tolerance(&self) -> f32 {
        (0.35 * self.radius()).max(1.5)
    }

    /// Returns the same shape round the same centre, `factor` times as large.
    pub fn grown(&self, factor: f32) -> Self {
        let Ellipse { x, y, xx, yy, xy } = self.ellipse;
        Self { ellipse: Ellipse { x, y, xx: factor * xx, yy: factor * yy, xy: factor * xy }, ..self.clone() }
    }

    /// Returns the shape round the same centre, after a step to the right and one downwards have become these.
    pub fn mapped(&self, [right, down]: [Point; 2]) -> Self {
        let map = |[across, below]: Point| [0, 1].map(|axis| right[axis] * across + down[axis] * below);
        let Ellipse { x, y, xx, yy, xy } = self.ellipse;
        if self.is_contour() {
            let offsets = self.corners().into_iter().map(|corner| map([corner[0] - x, corner[1] - y]));
            let corners: Vec<_> = offsets.map(|offset| [x + offset[0], y + offset[1]]).collect();
            return Self::from_path(&corners).unwrap_or_else(|| self.clone());
        }
        // The symmetric matrix of the new ellipse is the root of the mapped one times its transpose.
        let ([a, c], [b, d]) = (map([xx, xy]), map([xy, yy]));
        let determinant = (a * d - b * c).abs();
        let (across, below) = (a * a + b * b + determinant, c * c + d * d + determinant);
        let norm = (across + below).sqrt().max(f32::MIN_POSITIVE);
        Ellipse { x, y, xx: across / norm, yy: below / norm, xy: (a * c + b * d) / norm }.into()
    }

    pub fn moved(&self, [across, down]: [f32; 2]) -> Self {
        Self { ellipse: Ellipse { x: self.x() + across, y: self.y() + down, ..self.ellipse }, ..self.clone() }
    }

    /// Returns the contour that results when the outline's point nearest to `from` is pulled to `to`.
    pub fn pulled(&self, from: Point, to: Point) -> Option<Self> {
        let corners = self.corners();
        let perimeter = polygon::perimeter(&corners);
        let mut points = polygon::resampled(&corners, corners.len().max(2 * ELLIPSE_CORNERS));
        let distance = |index: &usize| polygon::distance(points[*index], from);
        let held = (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let pull = [0, 1].map(|axis| to[axis] - points[held][axis]);
        let spread = PULLED_SHARE.max(0.5 * pull[0].hypot(pull[1]) / perimeter).min(3.0 * PULLED_SHARE);
        let count = points.len();
        for (index, point) in points.iter_mut().enumerate() {
            let away = index.abs_diff(held).min(count - index.abs_diff(held)) as f32 / count as f32;
            let share = (-0.5 * (away / spread).powi(2)).exp();
            *point = [point[0] + share * pull[0], point[1] + share * pull[1]];
        }
        Self::from_path(&points)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An L of three squares with sides of 10.
    fn letter_l() -> Shape {
        Shape::from_path(&[[0.0, 0.0], [0.0, 20.0], [20.0, 20.0], [20.0, 10.0], [10.0, 10.0], [10.0, 0.0]]).unwrap()
    }

    #[test]
    fn a_contour_has_its_own_area_centre_bounds_and_inside() {
        let shape = letter_l();
        let got = [shape.area() as f32, shape.x(), shape.y(), shape.signed_distance([16.0, 3.0])];
        let bounds = shape.bounds();
        let wanted = [300.0, 25.0 / 3.0, 35.0 / 3.0, 6.0, 0.0, 0.0, 20.0, 20.0];
        for (got, wanted) in got.iter().chain(bounds.as_flattened()).zip(wanted) {
            assert!((got - wanted).abs() < 1e-3, "{got} is not {wanted}");
        }
        assert!(shape.contains([19.0, 19.0]) && !shape.contains([11.0, 9.0]));
        assert!(!shape.meets_segment([11.0, -5.0], [11.0, 9.0]) && shape.meets_segment([11.0, -5.0], [11.0, 11.0]));
        assert!((shape.overlap(&shape.moved([10.0, 0.0])) - 0.2).abs() < 1e-3);
    }

    #[test]
    fn the_polygon_of_any_ellipse_gives_that_ellipse_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let stretch = [(); 2].map(|()| 3.0 * random.f32() - 1.5);
            let ellipse = Ellipse::stretched(9000.0 * random.f32(), 50.0, 5.0 + 90.0 * random.f32(), stretch);
            let again = Shape::from_path(&Shape::from(ellipse).polygon(400)).unwrap().ellipse();
            let [wanted, got]: [[f32; 5]; 2] = bytemuck::cast([ellipse, again]);
            assert!(wanted.iter().zip(got).all(|(wanted, got)| (wanted - got).abs() < 0.03), "{ellipse:?} {again:?}");
        }
    }

    #[test]
    fn a_path_that_crosses_itself_keeps_its_larger_loop_and_a_line_is_no_shape() {
        let bow = Shape::from_path(&[[0.0, 0.0], [30.0, 15.0], [30.0, -15.0], [0.0, 0.0], [-4.0, 2.0], [-4.0, -2.0]]);
        assert!((bow.unwrap().area() - 450.0).abs() < 0.1);
        assert_eq!(Shape::from_path(&[[0.0, 0.0], [5.0, 5.0], [9.0, 9.0]]), None);
    }

    #[test]
    fn a_pulled_point_arrives_and_the_far_side_stays() {
        let [[left, _], [right, _]] = Shape::circle(0.0, 0.0, 20.0).pulled([19.0, 0.0], [30.0, 0.0]).unwrap().bounds();
        assert!((left + 20.0).abs() < 0.05 && (right - 30.0).abs() < 0.05, "{left} {right}");
    }
}
