package dev.cleat.bench.harness;

/** The language from which Cleat is called. */
public enum Language {
  JAVA("Java"),
  CLOJURE("Clojure");

  private final String displayName;

  Language(String displayName) {
    this.displayName = displayName;
  }

  @Override
  public String toString() {
    return displayName;
  }
}
