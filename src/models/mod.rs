//! Ways to state a problem, built only on what an embedder can use.

pub mod action;
pub mod signature;
pub mod trace;

/// Lets `?` turn the errors of these modules into the crate's own.
macro_rules! convert_errors {
    ($($module:ident),+) => {$(
        impl From<$module::Error> for crate::Error {
            fn from(error: $module::Error) -> Self {
                match error {
                    $module::Error::Core(error) => error,
                    mistake => crate::Misuse::Model(crate::ModelMistake(std::sync::Arc::new(mistake))).into(),
                }
            }
        }
    )+};
}

convert_errors!(action, signature);
