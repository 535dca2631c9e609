//! The stable name of each kind of error and warning. Programs go by these, and so does each front end when it offers a way out.
//!
//! The names are the JSON's, and a promise. `docs/messages.md` lists them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    // Files.
    FileNotFound,
    PermissionDenied,
    FileInUse,
    ReadFailed,
    WriteFailed,
    DiskFull,
    NotAFile,
    WouldOverwrite,
    WouldLoseWork,
    SavedElsewhere,
    BadText,
    BadValue,
    OtherFormat,

    // Pictures and clips.
    Damaged,
    CutShort,
    UnsupportedFormat,
    TooLarge,
    NoPictures,
    OwnExport,
    FrameSizeChanged,
    FirstFrameOnly,
    NonSquarePixels,
    UnknownColourFilter,
    RateConflict,
    NoSuchChannel,
    FfmpegMissing,
    BadBlank,
    BlankResampled,
    Dark,
    BurntOut,
    PartlyBurntOut,
    OutOfFocus,
    RepeatedFrame,
    UnreadableFrames,

    // Cameras.
    NoCamera,
    CameraInUse,
    CameraLost,
    CameraRefused,
    FramesLost,
    FramesNotKept,
    GoalMissed,
    MotionBlur,

    // Stored results.
    InputMissing,
    InputChanged,
    OtherDetector,
    ForeignLesson,
    NotMeasured,
    PartlyAnalysed,
    /// Format 1 stored its messages with no code.
    #[default]
    Unspecified,

    // Figures and verdicts.
    NeedsScale,
    NeedsDepth,
    NeedsAperture,
    ScaleNotShared,
    RigMismatch,
    TooMuchGas,
    EmptyRegion,
    EmptyRange,
    NoBubbles,
    NotWhole,
    NoTimes,
    NotTracked,
    FewTracks,
    NoDecay,
    NotExponential,
    TooFewBubbles,
    Imprecise,
    DominantBubble,
    AtSizeFloor,
    BarelyFits,
    NotCompared,
    NoTruth,
    NothingLearned,
    MissingFont,

    // Releasing an oil.
    IncompleteOil,
    NeedsReason,
    LockedMethod,
    UnlikeSettings,
    NoTarget,
    CalibrationExpired,
    NotSigned,
    Altered,
    NoStudies,
    // The program.
    EngineFailed,
    EngineFallback,
    NoSuchDevice,
    OutOfMemory,
    NoDisplay,
    Cancelled,
    Internal,
}
