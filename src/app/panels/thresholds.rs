//! The thresholds, each over the histogram of the value that it cuts.

use std::sync::Arc;

use eframe::egui::{Button, Ui};
use lucide_icons::Icon;

use crate::analysis::Candidate;
use crate::app::widgets::{self, Axis, BINS, Bars, NumberField, RangeSlider};
use crate::model::{Quantity, Thresholds};
use crate::study::Measurement;

const QUANTITIES: usize = Quantity::ALL.len();
const NO_BARS: Bars = Bars { all: [0; BINS], passing: [0; BINS] };

/// In the order of [`Quantity::ALL`]. Each candidate's bins are kept, so that a drag only adds them up.
pub struct Histograms {
    candidates: Arc<[Candidate]>,
    axes: [Axis; QUANTITIES],
    bins: Vec<[u8; QUANTITIES]>,
    bars: [Bars; QUANTITIES],
}

impl Default for Histograms {
    fn default() -> Self {
        Self::new(Arc::default())
    }
}

impl Histograms {
    fn new(candidates: Arc<[Candidate]>) -> Self {
        let diameters = candidates.iter().map(|candidate| candidate.bubble.outline.diameter());
        let [least, most] =
            diameters.fold([4.0_f32, 40.0], |[least, most], diameter| [least.min(diameter), most.max(diameter)]);
        let axes = Quantity::ALL.map(|quantity| match quantity {
            Quantity::Diameter => Axis::Logarithmic([least.max(0.5) / 1.2, most * 1.2]),
            _ => Axis::Fraction,
        });
        let bins_of = |candidate: &Candidate| {
            std::array::from_fn(|index| axes[index].bin(Quantity::ALL[index].of(&candidate.bubble)))
        };
        Self { bins: candidates.iter().map(bins_of).collect(), candidates, axes, bars: [NO_BARS; QUANTITIES] }
    }

    pub fn follow(&mut self, measurement: Option<&Measurement>) {
        self.bars = [NO_BARS; QUANTITIES];
        let Some(Measurement { selection, .. }) = measurement else { return };
        if !Arc::ptr_eq(&self.candidates, selection.candidates()) {
            *self = Self::new(selection.candidates().clone());
        }
        for (bins, verdict) in self.bins.iter().zip(selection.verdicts()) {
            for (bars, &bin) in self.bars.iter_mut().zip(bins) {
                bars.all[usize::from(bin)] += 1;
                bars.passing[usize::from(bin)] += u32::from(verdict.has_row());
            }
        }
    }
}

pub fn show(ui: &mut Ui, thresholds: &mut Thresholds, histograms: &Histograms) {
    let reset_all = |ui: &mut Ui| {
        ui.add_enabled(*thresholds != Thresholds::default(), Button::new("Reset all").frame_when_inactive(false))
    };
    if widgets::row(ui, |ui| widgets::section_title(ui, "Thresholds"), reset_all).clicked() {
        *thresholds = Thresholds::default();
    }
    ui.spacing_mut().item_spacing = [4.0, 4.0].into();
    for (index, quantity) in Quantity::ALL.into_iter().enumerate() {
        let mut range = thresholds.range(quantity);
        widgets::row(
            ui,
            |ui| drop(ui.label(quantity.name()).on_hover_text(help(quantity))),
            |ui| typed_limits(ui, quantity, &mut range),
        );
        let name = &format!("{} threshold", quantity.name());
        let (axis, bars) = (histograms.axes[index], &histograms.bars[index]);
        RangeSlider { name, axis, bars, has_upper_limit: quantity == Quantity::Diameter }.show(ui, &mut range);
        thresholds.set_range(quantity, range);
        ui.add_space(2.0);
    }
}

/// Added from right to left.
fn typed_limits(ui: &mut Ui, quantity: Quantity, range: &mut [f32; 2]) {
    let (noun, default) = (quantity.name().to_lowercase(), Thresholds::default().range(quantity));
    if ui
        .add_enabled_ui(*range != default, |ui| widgets::icon_button(ui, Icon::RotateCcw, &format!("Reset {noun}")))
        .inner
        .clicked()
    {
        *range = default;
    }
    let mut field = |ui: &mut Ui, end: usize, most: f64, decimals, hint| {
        let name = &format!("{} {noun}", ["Least", "Greatest"][end]);
        let is_unset = quantity == Quantity::Diameter && range[end] == default[end];
        let value = (!is_unset).then_some(range[end].into());
        if let Some(typed) = (NumberField {
            name,
            value,
            range: if end == 0 { 0.0..=f64::from(range[1]).min(most) } else { range[0].into()..=most },
            decimals,
            hint,
        })
        .show(ui)
        {
            range[end] = typed.map_or(default[end], |typed| typed as f32);
        }
    };
    if quantity == Quantity::Diameter {
        ui.weak("px");
        field(ui, 1, f32::MAX.into(), 0, "any");
        ui.weak("to");
        field(ui, 0, f32::MAX.into(), 0, "any");
    } else {
        field(ui, 0, 1.0, 2, "");
        ui.weak("at least");
    }
}

fn help(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Score => {
            "How sure the detector is that this is a bubble. Lower it to find more, raise it to drop false ones."
        }
        Quantity::Diameter => "The outer edge, as the diameter of the circle of equal area.",
        Quantity::Sharpness => {
            "Falls as the edge blurs, whatever the size. Raise it to drop what is out of focus; drop specks by diameter."
        }
        Quantity::Contrast => {
            "The step in brightness at the rim, over the level beside it. Raise it to drop faint marks."
        }
        Quantity::Roundness => "The shortest axis over the longest; 1 is a circle.",
    }
}
