// Only the device pass reads this.
