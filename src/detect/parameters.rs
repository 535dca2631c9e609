//! Numbers that both engines must share.

/// Declares each parameter as a Rust constant and as a macro for the kernels.
macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*

        pub fn kernel_parameters() -> String {
            let suffix = |rust_type| if rust_type == "f32" { "f" } else { "" };
            [$(format!(
                "#define {} {:?}{}\n", stringify!($name), $name, suffix(stringify!($type))
            )),*].concat()
        }
    };
}

pub(crate) use parameters;
