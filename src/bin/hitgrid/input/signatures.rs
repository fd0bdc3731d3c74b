//! The bytes that binary formats start with.

pub const GZIP: &[u8] = b"\x1F\x8B";
pub const NPY: &[u8] = b"\x93NUMPY";
pub const LONGEST: u64 = 16;

/// Formats that people bring and that are not read, with advice for each.
const UNREADABLE: [(&[u8], &str); 15] = [
    (
        b"PK\x03\x04",
        "a spreadsheet, a NumPy .npz or another zip archive; save it as CSV or as .npy",
    ),
    (b"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
    (b"BZh", "compressed with bzip2; unpack it first, or pipe it in through bzcat"),
    (b"\xFD7zXZ\0", "compressed with xz; unpack it first, or pipe it in through xzcat"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it first, or pipe it in through zstdcat"),
    (GZIP, "compressed with gzip twice; unpack it first"),
    (b"\x89HDF", "an HDF5 file; save the positions as .npy"),
    (b"CDF\x02", "a NetCDF trajectory; convert it to extended XYZ"),
    (b"\x54\0\0\0CORD", "a DCD trajectory; convert it to extended XYZ"),
    (b"\0\0\x07\xCB", "a GROMACS XTC trajectory; convert it to extended XYZ"),
    (b"\0\0\x07\xC9", "a GROMACS TRR trajectory; convert it to extended XYZ"),
    (b"- of Ulm", "an ASE .traj file; convert it to extended XYZ"),
    (b"\xFF\xFE\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "UTF-32 text; save it as UTF-8"),
];

pub fn unreadable(start: &[u8]) -> Option<&'static str> {
    UNREADABLE.into_iter().find(|(signature, _)| start.starts_with(signature)).map(|(_, what)| what)
}
