//! Stand-ins for the `cl*` symbols, which look up the real function at first use. They also keep
//! from `ocl` the two things that make it panic: a code it does not know, and a failed release.

use std::cell::Cell;

/// Handed to `ocl` in place of a code that it does not know.
const STAND_IN: i32 = -9999;
/// `CL_INVALID_OPERATION`, for a function that the loader lacks.
pub(super) const MISSING: i32 = -59;

thread_local! {
    static REPLACED: Cell<i32> = const { Cell::new(STAND_IN) };
}

/// The code that the driver really gave, for one that this thread has just received.
pub(crate) fn original_code(code: i32) -> i32 {
    if code == STAND_IN { REPLACED.get() } else { code }
}

pub(super) fn known_to_ocl(code: i32) -> i32 {
    if matches!(code, -19..=0 | -70..=-30 | -1001 | -1000) {
        return code;
    }
    REPLACED.set(code);
    STAND_IN
}

/// Defines one forwarder for each row. `status` and `release` return a code; `create` returns an
/// object and reports through a last `*mut cl_int`, which its row leaves out.
macro_rules! forward {
    ($($kind:ident $name:ident($($type:ty),*) $(-> $object:ty)?;)*) => {
        $(forward!(@name $kind $name [$($object)?] [] [$($type,)*] [a b c d e f g h i j k l m n]);)*
    };
    (@name $kind:ident $name:ident $object:tt [$($named:tt)*] [$type:ty, $($rest:ty,)*]
        [$arg:ident $($spare:ident)*]) => {
        forward!(@name $kind $name $object [$($named)* $arg: $type,] [$($rest,)*] [$($spare)*]);
    };
    (@name status $name:ident [] [$($named:tt)*] [] $spare:tt) => {
        forward!(@define $name [$($named)*] cl_int, |code| {
            super::forward::known_to_ocl(code.unwrap_or(super::forward::MISSING))
        });
    };
    (@name release $name:ident [] [$($named:tt)*] [] $spare:tt) => {
        forward!(@define $name [$($named)*] cl_int, |_code| CL_SUCCESS);
    };
    (@name address $name:ident [$object:ty] [$($named:tt)*] [] $spare:tt) => {
        forward!(@define $name [$($named)*] $object, |found| found.unwrap_or(std::ptr::null_mut()));
    };
    (@name create $name:ident [$object:ty] [$($named:tt)*] [] $spare:tt) => {
        forward!(@define $name [$($named)* code: *mut cl_int,] $object, |object| {
            // SAFETY: OpenCL requires this pointer to be null or writable.
            if let Some(code) = unsafe { code.as_mut() } {
                *code = object.map_or(super::forward::MISSING, |_| super::forward::known_to_ocl(*code));
            }
            object.unwrap_or(std::ptr::null_mut())
        });
    };
    (@define $name:ident [$($arg:ident: $type:ty,)*] $out:ty, |$result:ident| $finish:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($arg: $type),*) -> $out {
            type Function = unsafe extern "system" fn($($type),*) -> $out;
            const _: Function = ocl::ffi::$name;
            static ADDRESS: std::sync::LazyLock<Option<usize>> = std::sync::LazyLock::new(|| {
                super::library::resolve(concat!(stringify!($name), "\0"))
            });
            // SAFETY: the constant above proves the signature, and the caller answers for the
            // arguments exactly as if it had called the loader.
            let $result = ADDRESS.map(|address| unsafe {
                std::mem::transmute::<usize, Function>(address)($($arg),*)
            });
            $finish
        }

        // For MSVC, `ocl` calls through the pointer that an import library would define.
        #[cfg(target_env = "msvc")]
        const _: () = {
            #[used]
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: unsafe extern "system" fn($($type),*) -> $out = $name;
        };
    };
}
pub(super) use forward;
