//! The high-speed cameras' recordings, and a folder of stills as a clip.

use image::ImageEncoder;

use super::*;
use crate::source::expand;

fn header(length: usize, fields: &[(usize, usize)]) -> Vec<u8> {
    let mut bytes = vec![0; length];
    for &(at, value) in fields {
        bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }
    bytes
}

/// Builds a cine of three frames, stamped at 500 a second under a header that says 1000.
pub fn cine(is_packed: bool) -> Vec<u8> {
    let (bitmap, setup, times) = (44, 84, 84 + 1000);
    let (table, frame_bytes) = (times + 8 + 24, 8 + 60 * if is_packed { 3 } else { 4 } / 2);
    let mut file = header(
        times + 8,
        &[
            (0, 0x002c_4943),
            (6, 1),
            (20, 3),
            (24, bitmap),
            (28, setup),
            (32, table),
            (bitmap + 4, SIZE[0]),
            (bitmap + 8, SIZE[1]),
            (bitmap + 14, 16),
            (bitmap + 16, if is_packed { 1024 } else { 0 }),
            (setup + 142, 1000),
            (setup + 768, 1000),
            (setup + 896, 12),
            (times, 8 + 24),
            (times + 4, 1002),
        ],
    );
    file.extend((0..3).flat_map(|frame| ((1_700_000_000_u64 << 32) + (frame << 32) / 500).to_le_bytes()));
    file.extend((0..3).flat_map(|frame| ((table + 24 + frame * frame_bytes) as u64).to_le_bytes()));
    for frame in (0..3).map(pattern) {
        file.extend(header(8, &[(0, 8), (4, frame_bytes - 8)]));
        file.extend(if is_packed { packed(&frame) } else { frame.rchunks(SIZE[0]).flat_map(words).collect() });
    }
    file
}

/// Builds a seq of three frames, 2.5 ms apart.
pub fn seq() -> Vec<u8> {
    let fields = [(0, 0xfeed), (28, 5), (548, SIZE[0]), (552, SIZE[1]), (556, 16), (560, 12), (564, 120), (568, 100)];
    let mut file = header(8192, &[&fields[..], &[(572, 3), (580, 256)]].concat());
    file[584..592].copy_from_slice(&400_f64.to_le_bytes());
    for (frame, stamp) in [[998, 0], [0, 500], [3, 0]].into_iter().enumerate() {
        let seconds = 1_700_000_000 + usize::from(frame > 0);
        file.extend(
            words(&pattern(frame)).into_iter().chain(header(136, &[(0, seconds), (4, stamp[0] | stamp[1] << 16)])),
        );
    }
    file
}

pub const CIH: &str = "#Camera Information Header\r\nRecord Rate(fps) : 2000\r\nTotal Frame : 3\r\nImage Width : 12\r\n\
    Image Height : 5\r\nColor Type : Mono\r\nColor Bit : 12\r\nFile Format : MRaw\r\n";

pub const CIHX: &str = "CIHX\0\x01<cih><recordInfo><recordRate>2000</recordRate></recordInfo><frameInfo><totalFrame>3\
    </totalFrame></frameInfo><imageFileInfo><fileFormat>Mraw</fileFormat></imageFileInfo><imageDataInfo><resolution><width>12\
    </width><height>5</height></resolution><colorInfo><type>Mono</type><bit>12</bit></colorInfo></imageDataInfo></cih>\0\0";

pub fn mraw() -> Vec<u8> {
    (0..3).flat_map(|frame| packed(&pattern(frame))).collect()
}

#[test]
fn a_cine_is_upright_at_full_depth_and_timed_by_its_stamps() {
    let folder = Folder::new();
    for is_packed in [true, false] {
        let stream = assert_patterns(&folder.write("a.cine", cine(is_packed)), 0..3);
        assert_eq!(milliseconds(&stream.timeline.times), [0.0, 2.0, 4.0]);
        assert!(
            causes(&stream).contains("its header says 1000 frames a second, and its time stamps, which are used, 500")
        );
    }
}

#[test]
fn a_seq_is_timed_to_the_microsecond() {
    let folder = Folder::new();
    let stream = assert_patterns(&folder.write("a.seq", seq()), 0..3);
    assert_eq!((milliseconds(&stream.timeline.times), causes(&stream)), (vec![0.0, 2.5, 5.0], String::new()));
}

#[test]
fn a_photron_header_and_its_pixels_are_one_sample() {
    for (name, text) in [("a.cih", CIH), ("a.cihx", CIHX)] {
        let folder = Folder::new();
        assert!(
            FrameStream::open(&folder.write(name, text))
                .is_err_and(|problem| problem.cause == "a.mraw is missing beside it")
        );
        assert_patterns(&folder.write("a.mraw", mraw()), 0..3);
        assert_eq!(assert_patterns(&folder.path(name), 0..3).timeline.rate(), Some(2000.0));
        assert_eq!(
            expand(&[folder.path("")], Default::default()),
            [Ok(crate::source::Listed::new(folder.path(name), 0))]
        );
    }
}

#[test]
fn a_cut_recording_gives_its_whole_frames_and_says_how_many_are_missing() {
    let folder = Folder::new();
    folder.write("a.cih", CIH);
    for (name, whole, cut) in [("a.cine", cine(false), 1), ("a.seq", seq(), 140), ("a.mraw", mraw(), 1)] {
        let stream = assert_patterns(&folder.write(name, &whole[..whole.len() - cut]), 0..2);
        assert!(causes(&stream).starts_with("it is cut short: 1 of its 3 frames are missing"), "{name}");
    }
}

#[test]
fn a_folder_of_stills_is_timed_by_exif_across_a_leap_day() {
    let folder = Folder::new();
    for (name, time) in [("2.jpg", "2028:02:28 23:59:50"), ("10.jpg", "2028:03:01 00:00:20")] {
        let exif =
            [b"II*\0\x08\0\0\0\x01\0\x32\x01\x02\0\x14\0\0\0\x1a\0\0\0\0\0\0\0", time.as_bytes(), b"\0"].concat();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new(fs::File::create(folder.path(name)).unwrap());
        encoder.set_exif_metadata(exif).unwrap();
        image::GrayImage::new(8, 8).write_with_encoder(encoder).unwrap();
    }
    let timeline = FrameStream::open(&folder.path("")).unwrap().timeline;
    assert_eq!((timeline.stills, timeline.times), (vec!["2.jpg".into(), "10.jpg".into()], vec![0.0, 86_430.0]));
}
