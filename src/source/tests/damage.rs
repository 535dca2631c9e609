//! Truncated and mutated files, for the readers that we wrote.

use super::cameras::{CIH, CIHX, cine, mraw, seq};
use super::tiff::{Page, imagej_stack, ome_positions, tiff};
use super::*;

/// The most memory that a reader may take.
/// The files have a few thousand bytes. Compressed pixels may claim a few thousand times their own size.
const MAX_BYTES: u64 = 48 << 20;

#[test]
fn no_damage_causes_a_panic_or_a_large_allocation() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    folder.write("a.mraw", mraw());
    folder.write("raw", words(&pattern(0)));
    let compressed = |method| {
        folder.ffmpeg(&format!(
            "-f rawvideo -pix_fmt gray16le -s 12x5 -i raw -c:v tiff -compression_algo {method} -f image2pipe -"
        ))
    };
    let files = [
        ("a.tif", imagej_stack()),
        ("a.tif", ome_positions()),
        ("a.tif", tiff(vec![Page::grey(packed(&pattern(0)), 12).number(322, 12).number(323, 5).number(317, 2)])),
        ("a.tif", compressed("lzw")),
        ("a.tif", compressed("packbits")),
        ("a.tif", include_bytes!("../../../fuzz/seeds/tif/run.tif").into()),
        ("a.cine", cine(true)),
        ("a.cine", cine(false)),
        ("a.seq", seq()),
        ("a.cih", CIH.into()),
        ("a.cihx", CIHX.into()),
    ];
    for (name, whole) in files {
        // Padding is passed over, so that the damage lands on what is read.
        let places: Vec<_> =
            (0..whole.len()).filter(|&at| whole[at.saturating_sub(3)..=at].iter().any(|&byte| byte != 0)).collect();
        // XML breaks at nearly any damage, so it needs more trials until some get through to the reader.
        let (mut outcomes, trials) = ([0; 2], if name == "a.cihx" { 4000 } else { 1200 });
        for _ in 0..trials {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                bytes[places[random.usize(..places.len())]] =
                    [0, 1, 0x7f, 0xff, b'9', random.u8(..)][random.usize(..6)];
            }
            bytes.truncate(if random.u8(..4) == 0 { random.usize(..whole.len()) } else { whole.len() });
            let path = folder.write(name, &bytes);
            // Past the guard that turns a panic into an error.
            let used = allocation_counter::measure(|| {
                outcomes[usize::from(crate::source::read_unguarded(&path, usize::MAX))] += 1;
            });
            assert!(used.bytes_max < MAX_BYTES, "{name} took {} bytes: {bytes:?}", used.bytes_max);
        }
        assert!(outcomes.iter().all(|&count| count > 20), "{name}: refused and read {outcomes:?}");
    }
}
