<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cleat</groupId>
    <artifactId>cleat-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cleat-kernels</artifactId>
  <description>Tuned kernels for arrays, bit matrices and hashing</description>

  <properties>
    <cleat.internal>false</cleat.internal>
    <cleat.module>dev.cleat.kernels</cleat.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.cleat</groupId>
      <artifactId>cleat-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.4.1</version>
    </dependency>
  </dependencies>
</project>
