//! Reading files within limits, and decoding images.
