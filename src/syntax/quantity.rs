//! Quantities such as `500m`, `1.5Gi` and `1e3`.

use std::{
    fmt,
    ops::{Add, Sub},
};

const NANOS: i128 = 1_000_000_000;
const NANOS_IN_MILLI: i128 = 1_000_000;

/// An amount, in billionths as the server keeps it. Amounts beyond 10^29 all count as the largest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

impl Quantity {
    pub const ZERO: Quantity = Quantity(0);

    /// Takes no surrounding space. The server trims that in a manifest, but not in CEL.
    pub fn parse(text: &str) -> Option<Quantity> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (power_of_two, power_of_ten) = scale(suffix).filter(|_| !text.is_empty())?;

        let mut exponent = i64::from(power_of_ten) + 9 - fraction.len() as i64;
        let (mut digits, mut is_inexact) = (0_i128, false);
        // Leaves room for the largest binary suffix. Dividing numbers this wide is slow, so it waits until it matters.
        let has_room = |digits: i128| digits < 1 << 32 || digits < (i128::MAX >> power_of_two) / 10 - 1;
        for digit in whole.bytes().chain(fraction.bytes()) {
            if has_room(digits) {
                digits = digits * 10 + i128::from(digit - b'0');
            } else {
                exponent += 1;
                is_inexact |= digit != b'0';
            }
        }
        let digits = (digits + i128::from(is_inexact)) << power_of_two;
        let factor = 10_i128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
        let mut nanos =
            if exponent < 0 { divide_away_from_zero(digits, factor) } else { digits.saturating_mul(factor) };
        if power_of_two > 0 {
            nanos = nanos.min(Self::from(i64::MAX).0);
        }
        Some(Quantity(if text.starts_with('-') { -nanos } else { nanos }))
    }

    /// -1, 0 or 1.
    pub fn sign(self) -> i64 {
        self.0.signum() as i64
    }

    pub fn is_whole(self) -> bool {
        self.is_multiple_of(Self::from(1))
    }

    pub fn is_multiple_of(self, unit: Quantity) -> bool {
        self.0.checked_rem(unit.0) == Some(0)
    }

    /// The amount, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        i64::try_from(self.0 / NANOS).ok().filter(|_| self.is_whole())
    }

    pub fn as_f64(self) -> f64 {
        (self.0 / NANOS) as f64 + (self.0 % NANOS) as f64 / NANOS as f64
    }

    /// Rounded up to thousandths, as the server does to requests, limits and capacities before it checks them.
    pub fn to_thousandths(self) -> Quantity {
        Quantity(divide_away_from_zero(self.0, NANOS_IN_MILLI).saturating_mul(NANOS_IN_MILLI))
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    Some(match suffix {
        "" => (0, 0),
        "n" => (0, -9),
        "u" => (0, -6),
        "m" => (0, -3),
        "k" => (0, 3),
        "M" => (0, 6),
        "G" => (0, 9),
        "T" => (0, 12),
        "P" => (0, 15),
        "E" => (0, 18),
        "Ki" => (10, 0),
        "Mi" => (20, 0),
        "Gi" => (30, 0),
        "Ti" => (40, 0),
        "Pi" => (50, 0),
        "Ei" => (60, 0),
        _ => (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    })
}

fn divide_away_from_zero(amount: i128, divisor: i128) -> i128 {
    amount / divisor + (amount % divisor).signum()
}

/// The quantity that a misspelt one stands for: `512Mi` for `512mi`, `1G` for `1 GB`.
pub fn respell(text: &str) -> Option<String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let suffix = match unit.trim_start() {
        valid if scale(valid).is_some() => valid,
        unit => {
            let unit = unit.strip_suffix(['b', 'B']).unwrap_or(unit);
            let suffixes = ["", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"];
            suffixes.into_iter().find(|suffix| suffix.eq_ignore_ascii_case(unit))?
        }
    };
    number.parse::<f64>().is_ok().then(|| format!("{number}{suffix}"))
}

impl From<i64> for Quantity {
    fn from(whole: i64) -> Quantity {
        Quantity(i128::from(whole) * NANOS)
    }
}

impl Add for Quantity {
    type Output = Quantity;

    fn add(self, other: Quantity) -> Quantity {
        Quantity(self.0.saturating_add(other.0))
    }
}

impl Sub for Quantity {
    type Output = Quantity;

    fn sub(self, other: Quantity) -> Quantity {
        Quantity(self.0.saturating_sub(other.0))
    }
}

/// With the largest suffix that leaves a whole number.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = ["Ti", "T", "Gi", "G", "Mi", "M", "Ki", "k", "", "m", "u"].map(|suffix| {
            let (two, ten) = scale(suffix).unwrap_or_default();
            (suffix, 10_i128.pow((ten + 9).unsigned_abs()) << two)
        });
        let fits = |&(suffix, unit): &(&str, i128)| self.0 % unit == 0 && (self.0 != 0 || suffix.is_empty());
        let (suffix, unit) = units.into_iter().find(fits).unwrap_or(("n", 1));
        write!(f, "{}{suffix}", self.0 / unit)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn amount(text: &str) -> Quantity {
        Quantity::parse(text).unwrap_or_else(|| panic!("{text}"))
    }

    #[test]
    fn spellings_of_one_amount_are_equal() {
        let pairs = [
            ("0.5", "500m"),
            ("1.5Gi", "1536Mi"),
            ("1e3", "1k"),
            ("1E", "1e18"),
            ("+.5", "5E-1"),
            ("1.", "001"),
            ("Gi", "0"),
            ("1e-400", "1n"),
            ("-0.0000000001", "-1n"),
            ("9Ei", "9223372036854775807"),
            ("1.0000000000000000000000000000000000000000001", "1000000001n"),
        ];
        for (left, right) in pairs {
            assert_eq!(amount(left), amount(right), "{left}");
        }
        assert!(amount("1e400") > amount("1E") && amount("1G") < amount("1Gi"));
    }

    #[test]
    fn refuses_what_the_server_refuses() {
        for text in ["", "512MB", "1gi", "1K", "1 Gi", " 1", "1e", "1e1.5", "1,5", "--1", "0x10", "1Gi1", "é"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn rounds_and_converts() {
        assert_eq!(amount("0.0001").to_thousandths(), amount("1m"));
        assert_eq!(
            (amount("2k").as_i64(), amount("1500m").as_i64(), amount("100E").as_i64()),
            (Some(2000), None, None)
        );
        assert_eq!((amount("1") - amount("2500m")).as_f64(), -1.5);
        assert_eq!(["1024Mi", "1.5", "0", "2000"].map(|text| amount(text).to_string()), ["1Gi", "1500m", "0", "2k"]);
    }

    #[test]
    fn respells_common_slips() {
        for (slip, meant) in [("512MB", "512M"), ("1gi", "1Gi"), ("2 GiB", "2Gi"), ("4K", "4k"), ("100 m", "100m")] {
            assert_eq!(respell(slip).as_deref(), Some(meant));
        }
        assert_eq!((respell("lots"), respell("2 cores")), (None, None));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn what_is_printed_reads_back(nanos in any::<i64>(), shift in 0..32_u32) {
            let quantity = Quantity(i128::from(nanos >> 32) << shift);
            prop_assert_eq!(Quantity::parse(&quantity.to_string()), Some(quantity));
        }

        #[test]
        fn no_text_overflows(text in "[-+]?[0-9]{0,50}\\.?[0-9]{0,50}(Ei|E|n|e-?[0-9]{1,10})?") {
            if let Some(quantity) = Quantity::parse(&text) {
                prop_assert_eq!(quantity.to_thousandths().sign(), quantity.sign());
            }
        }
    }
}
