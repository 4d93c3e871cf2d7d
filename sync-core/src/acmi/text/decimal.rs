//! Reading the short decimals that make up most of a recording.

const POWERS: [u32; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];

/// The number that `text` begins with, and its length.
#[inline(always)]
pub(super) fn leading_number(text: &[u8]) -> Option<(f64, usize)> {
    short(text).or_else(|| fast_float2::parse_partial(text).ok())
}

/// Up to 7 digits on each side of the point, with no branch on their count: a general parser's loops
/// are mispredicted at every number. Both operands are exact, so the quotient is correctly rounded.
#[inline(always)]
fn short(text: &[u8]) -> Option<(f64, usize)> {
    let window: &[u8; 18] = text.first_chunk()?;
    let sign = usize::from(window[0] == b'-');
    let (whole, whole_digits) = digits(window[sign..].first_chunk()?).filter(|&(_, count)| count > 0)?;
    let point = sign + whole_digits;
    let has_point = window[point] == b'.';
    let (fraction, places) = if has_point { digits(window[point + 1..].first_chunk()?)? } else { (0, 0) };
    let length = point + usize::from(has_point) + places;
    let magnitude = (i64::from(whole) * i64::from(POWERS[places]) + i64::from(fraction)) as f64;
    let number = f64::from_bits((magnitude / f64::from(POWERS[places])).to_bits() | (sign as u64) << 63);
    (!window[length].eq_ignore_ascii_case(&b'e')).then_some((number, length))
}

/// The value and count of the leading digits, unless all eight bytes are digits.
#[inline(always)]
fn digits(bytes: &[u8; 8]) -> Option<(u32, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let over_nine = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let count = std::num::NonZero::new(over_nine)?.trailing_zeros() / 8;
    // Joins neighbours into pairs, fours and eights, once the digits are at the far end.
    let ones = values << 8 << (56 - 8 * count);
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) as u32, count as usize))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_the_general_parser_to_the_bit(text in r"[-+]?[0-9]{0,9}\.?[0-9]{0,9}[|\n/:eE.é-][0-9|]{18}") {
            let bits = |(number, length): (f64, usize)| (number.to_bits(), length);
            let general = fast_float2::parse_partial(&text).ok();
            prop_assert_eq!(super::leading_number(text.as_bytes()).map(bits), general.map(bits));
        }
    }
}
