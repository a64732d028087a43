//! The field reference: what each field is, and what leaving it out does.
