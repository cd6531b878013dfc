//! The methods that every answer has. `docs/control.md` states the convention.

/// Gives an enum with a `Stopped` case the common methods, from the patterns of its other cases.
macro_rules! answer_methods {
    (
        $answer:ident $(<$parameter:ident>)?,
        found $noun:literal, $found:ident: $found_type:ty = $sat:pat,
        none: $unsat:pat
        $(, found but stopped, $stop:ident: $partial:pat)?
    ) => {
        #[allow(unused_variables, reason = "each pattern serves methods that do and do not read it")]
        impl $(<$parameter>)? $answer $(<$parameter>)? {
            #[doc = concat!("Whether ", $noun, " was found.")]
            pub fn is_sat(&self) -> bool {
                matches!(self, $sat) $(|| matches!(self, $partial))?
            }

            #[doc = concat!("Whether ", $noun, " is proved not to exist within the bounds.")]
            pub fn is_unsat(&self) -> bool {
                matches!(self, $unsat)
            }

            /// Why the search ended before it had its answer, if it did.
            pub fn stopped(&self) -> Option<&$crate::Stop> {
                match self {
                    Self::Stopped(stop) => Some(stop),
                    $($partial => Some($stop),)?
                    $sat => None,
                    $unsat => None,
                }
            }

            #[doc = concat!("Gives ", $noun, ", or `None` if there is proved to be none within the bounds.")]
            /// A stop becomes [`Error::Stopped`](crate::Error::Stopped).
            pub fn decided(self) -> $crate::Result<Option<$found_type>> {
                match self {
                    Self::Stopped(stop) => Err(stop.into()),
                    $($partial => Err($stop.into()),)?
                    $sat => Ok(Some($found)),
                    $unsat => Ok(None),
                }
            }
        }
    };
}

pub(crate) use answer_methods;
