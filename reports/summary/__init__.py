"""What every output says, and its forms as text."""
